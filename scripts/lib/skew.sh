minor=${{ kubernetes.minor }}
skew_override=/etc/kubernetes/allow-version-skew
apiserver_manifest=/etc/kubernetes/manifests/kube-apiserver.yaml

# is_older A B compares two minors.
is_older() {
	[ "${1%.*}" -lt "${2%.*}" ] || { [ "${1%.*}" -eq "${2%.*}" ] && [ "${1#*.}" -lt "${2#*.}" ]; }
}

# is_outside MINOR OLDEST NEWEST
is_outside() { is_older "$1" "$2" || is_older "$3" "$1"; }

# Prints the minor that a command reports, or nothing.
minor_of() {
	"$@" </dev/null 2>/dev/null | sed -n -E '1s/^(Kubernetes )?v([0-9]{1,4}\.[0-9]{1,4})\..*/\2/p'
}

# Prints the minor in the local API server's image tag. Fails unless the manifest names exactly one.
# A tag with another major, such as a date, is not a Kubernetes version.
read_control_plane() {
	image='^[[:space:]-]*"?image"?:[[:space:]]*["'\'']?([^[:space:]#]*/)?kube-apiserver[^/:@[:space:]]*'
	found=$(sed -n -E "s;$image:v?(${minor%.*}\.[0-9]{1,4})([^0-9].*)?\$;\2;p" "$root$apiserver_manifest" 2>/dev/null | sort -u)
	case $found in
	'' | *[!0-9.]*) return 1 ;;
	*) echo "$found" ;;
	esac
}

# Sets control_plane on a joined control-plane node whose version can be read, and fails elsewhere.
find_control_plane() {
	is_joined && [ -e "$root$apiserver_manifest" ] || return 1
	control_plane=$(read_control_plane) && return 0
	warn "cannot tell the control plane's version from $apiserver_manifest, so version skew is not checked."
	return 1
}

# refuse PROBLEM REMEDY ends the install, unless the administrator allows skew or this is an image build.
refuse() {
	if [ -e "$root$skew_override" ] || ! is_live; then
		warn "$1 $2"
		return
	fi
	say "refused: $1"
	say "$2 To install it all the same, create $skew_override."
	exit 1
}
