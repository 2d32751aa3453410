#!/bin/sh
# Runs before the kubelet. Gives the slice every controller that the kubelet checks for,
# and passes on those of its flags that cannot keep the kubelet from starting.

slice=${{ trimSuffix(values.reservedSlice, ".slice") }}.slice
tree=/sys/fs/cgroup
# systemd knows best where a name with dashes lies.
cgroup=$(systemctl show --property=ControlGroup --value "$slice")
[ -n "$cgroup" ] || exit 1
arguments="${KUBELET_CONFIG_ARGS:-} ${KUBELET_KUBEADM_ARGS:-} ${KUBELET_EXTRA_ARGS:-} $(systemctl show --property=ExecStart kubelet.service)"

# systemd does not know hugetlb, nor cpuset on cgroup v1.
add_controllers() {
	for controller in cpu cpuacct cpuset hugetlb memory pids; do
		if [ -d "$tree/$controller" ]; then
			make_v1 "$tree/$controller" "$cgroup" || return
		elif grep -qsw "$controller" "$tree/cgroup.controllers"; then
			pass_down "$controller" "${cgroup%/*}" || return
		fi
	done
}

# make_v1 HIERARCHY CGROUP makes a cgroup from the top down. A new cpuset is empty, and so would be all below it.
make_v1() {
	[ -n "$2" ] || return 0
	make_v1 "$1" "${2%/*}" && mkdir -p "$1$2" || return
	for file in cpuset.cpus cpuset.mems; do
		if [ -e "$1$2/$file" ] && [ -z "$(cat "$1$2/$file")" ]; then cat "$1${2%/*}/$file" >"$1$2/$file" || return; fi
	done
}

# pass_down CONTROLLER PARENT offers a cgroup v2 controller to a cgroup's children, from the top down.
pass_down() {
	[ -z "$2" ] || pass_down "$1" "${2%/*}" || return
	grep -qw "$1" "$tree$2/cgroup.subtree_control" || echo "+$1" >"$tree$2/cgroup.subtree_control"
}

# is_set FLAG FIELD says whether the kubelet has the flag, or some configuration file gives the field a value.
# The kubelet reads _ in a flag as -.
is_set() {
	case "$(printf %s "$arguments" | tr _ -) " in *"$1"[=\ ]*) return 0 ;; esac
	printf '%s\n' "$arguments" | grep -Eo -e '--config([-_]dir)?[= ]+[^ "'\'']+' | {
		not_empty="(\$|[^ \"'{]|[\"'][^\"']|[{] *[^ }])"
		pattern="^[^#]*$2\"? *: *$not_empty"
		set -- /etc/kubernetes/kubelet.conf.d
		while read -r flag; do set -- "$@" "${flag##*[= ]}"; done
		grep -EqsR "$pattern" "$@"
	}
}

# Sets has_amounts, and flags if the amounts are KUBE_RESERVED's.
choose_amounts() {
	amount='(cpu|memory|ephemeral-storage|pid)=[0-9]+(\.[0-9]+)?(m|k|[MGTPE]|[KMGTPE]i)?'
	amounts=$(printf %s "${KUBE_RESERVED:-}" | tr -d '[:space:]')
	has_amounts=true flags=
	if is_set --kube-reserved kubeReserved; then
		[ -z "$amounts" ] || echo "KUBE_RESERVED is not used, since the kubelet has its own kubeReserved."
	elif echo "$amounts" | grep -Eqx "$amount(,$amount)*"; then
		flags=--kube-reserved=$amounts
	else
		[ -z "$amounts" ] || echo "KUBE_RESERVED is not used, since the kubelet would exit on $amounts. Write it like cpu=200m,memory=512Mi."
		has_amounts=false
	fi
}

wants_enforcement() {
	case ${KUBE_RESERVED_ENFORCE:-} in [Tt]rue | TRUE | yes | on | 1) return 0 ;; esac
	return 1
}

can_enforce() {
	if ! $has_amounts; then
		echo "kube-reserved is not enforced, since no amounts are given."
	elif is_set --enforce-node-allocatable enforceNodeAllocatable; then
		echo "The kubelet's own enforceNodeAllocatable decides whether kube-reserved is enforced."
	elif ! $has_controllers; then
		echo "kube-reserved is not enforced, since $cgroup lacks a controller."
	else
		return 0
	fi
	return 1
}

has_controllers=true
add_controllers || has_controllers=false

choose_amounts
if is_set --reserved-cpus reservedSystemCPUs; then
	echo "$cgroup is not named as the kube-reserved cgroup, since the kubelet refuses that together with reservedSystemCPUs."
else
	flags="$flags --kube-reserved-cgroup=$cgroup"
	if wants_enforcement && can_enforce; then flags="$flags --enforce-node-allocatable=pods,kube-reserved"; fi
fi
printf 'KUBELET_CONFIG_ARGS=%s %s\n' "${KUBELET_CONFIG_ARGS:-}" "$flags" >/run/kubelet-reserved-slice/flags.env
