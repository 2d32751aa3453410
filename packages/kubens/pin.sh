#!/bin/sh
# Keeps a mount namespace alive at /run/kubens/mnt. The host's mounts flow into it, and none flow out.
set -e
# shellcheck source=packages/kubens/common.sh
. /usr/libexec/kubens/common.sh

mkdir -p "$state"
# In a shared mount the pin would flow into its own namespace, which the kernel forbids.
mountpoint -q "$state" || mount --make-unbindable --bind "$state" "$state"
if ! is_pinned; then
	touch "$pin"
	unshare --mount="$pin" --propagation slave mount --make-rshared /
fi
stat -c %i "$pin" >"$state/id"
echo "KUBENSMNT=$pin" >"$state/env"
