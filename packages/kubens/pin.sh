#!/bin/sh
# Usage: pin [--undo]
# Keeps a mount namespace alive at /run/kubens/mnt. The host's mounts flow into it, and none flow out.
set -e
# shellcheck source=packages/kubens/common.sh
. /usr/libexec/kubens/common.sh

if [ "${1:-}" = --undo ]; then
	rm -f "$state/env"
	exec umount --recursive "$state"
fi

mkdir -p "$state"
# In a shared mount the pin would flow into its own namespace, which the kernel forbids.
mountpoint -q "$state" || mount --make-unbindable --bind "$state" "$state"
if ! is_pinned; then
	touch "$pin"
	# After a restart of this service, the running pods' namespace is the one to keep.
	if running=$(runtime_namespace) && [ "$(stat -L -c %i "$running")" = "$(cat "$state/id" 2>/dev/null)" ]; then
		mount --bind "$running" "$pin"
	else
		unshare --mount="$pin" --propagation slave mount --make-rshared /
	fi
fi
stat -c %i "$pin" >"$state/id"
echo "KUBENSMNT=$pin" >"$state/env"
