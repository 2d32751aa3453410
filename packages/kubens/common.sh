# shellcheck shell=sh
# Shared by kubens' programs.

state=/run/kubens
pin=$state/mnt
runtimes='containerd.service crio.service'

say() { printf 'kubens: %s\n' "$*" >&2; }

is_enabled() {
	for link in /etc/systemd/system/*.wants/kubens.service /run/systemd/system/*.wants/kubens.service; do
		if [ -L "$link" ]; then return 0; fi
	done
	return 1
}

is_pinned() { [ "$(stat -f -c %T "$pin" 2>/dev/null)" = nsfs ]; }

# same_namespace A B compares two namespace files.
same_namespace() { [ "$(stat -L -c %i "$1")" = "$(stat -L -c %i "$2")" ]; }

# Prints the mount namespace file of the first of some units that is running.
namespace_of() {
	for unit; do
		if systemctl --quiet is-active "$unit"; then
			echo "/proc/$(systemctl show --property=MainPID --value "$unit")/ns/mnt"
			return 0
		fi
	done
	return 1
}
