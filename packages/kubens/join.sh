#!/bin/sh
# Usage: join KUBELET [FLAG...]
#        join --check
# Keeps the kubelet in its runtime's mount namespace, whichever that is. In any other,
# containers would miss their secrets and volumes.
# shellcheck source=packages/kubens/common.sh
. /usr/libexec/kubens/common.sh

# Runs after a runtime has started, perhaps in another namespace than before.
if [ "$1" = --check ]; then
	if kubelet=$(namespace_of kubelet.service) && ! same_namespace "$kubelet" "/proc/$MAINPID/ns/mnt"; then
		say "the runtime has changed its mount namespace, so the kubelet is restarted to follow it."
		systemctl --no-block try-restart kubelet.service
	fi
	exit 0
fi

# shellcheck disable=SC2086 # a list of words
if ! runtime=$(namespace_of $runtimes); then
	is_enabled || is_pinned || exec "$@"
	say "neither containerd nor CRI-O is running, so the kubelet does not start. See: systemctl status kubens"
	exit 1
fi
if is_enabled && ! { is_pinned && same_namespace "$runtime" "$pin"; }; then
	say "the runtime is not in the namespace at $pin, and the kubelet stays with it. To switch, drain and reboot."
fi
exec nsenter --mount="$runtime" -- "$@"
