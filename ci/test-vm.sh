#!/usr/bin/env bash
# Usage: ci/test-vm.sh [TEST-PATTERN]
# Runs tests of test/features in a QEMU machine with cgroup v2 and no network card, whatever the host has.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=ci/lib.sh
. ci/lib.sh

pattern=${1:-TestSlice}
is_debian_root || { say "The emulated machine needs root on Debian." && exit 1; }
command -v qemu-system-x86_64 >/dev/null ||
	DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends qemu-system-x86 e2fsprogs >/dev/null

dir=$(mktemp -d -p "$work")
trap 'rm -rf --one-file-system "$dir"' EXIT
root=$dir/root

# Debian's cloud kernel finds an NVMe disk without an initrd.
add_kernel() {
	(cd "$dir" && apt-get -qq download "$(apt-cache depends linux-image-cloud-amd64 | awk '/Depends/ { print $2 }')" 2>/dev/null)
	dpkg-deb --extract "$dir"/linux-image-*.deb "$dir/kernel"
	cp -a "$dir/kernel/lib/modules" "$root/usr/lib/"
	chroot "$root" depmod "$(ls "$dir/kernel/lib/modules")"
}

# The machine is a host like any other: the tests boot their nodes inside it.
add_tests() {
	mkdir -p "$root"/work/{roots,kubernetes}
	cp -al "$work/roots/trixie" "$root/work/roots/"
	cp -al "$work/kubernetes/1.34.3" "$root/work/kubernetes/"
	go build -o "$root/work/kubeparcel" ./cmd/kubeparcel
	go test -c -o "$root/work/tests" ./test/features
	cat >"$root/etc/systemd/system/tests.service" <<-EOF
		[Unit]
		After=multi-user.target
		SuccessAction=poweroff-immediate
		FailureAction=poweroff-immediate
		[Service]
		Environment=HOME=/root CI=true KUBEPARCEL_EMULATED=1 KUBEPARCEL_WORK=/work KUBEPARCEL_BINARY=/work/kubeparcel
		ExecStart=sh -c 'exec >/dev/ttyS1 2>&1; stat -f -c "cgroups: %%T" /sys/fs/cgroup; /work/tests -test.v -test.timeout=1h -test.run="$pattern"; sleep 1'
	EOF
	ln -s ../tests.service "$root/etc/systemd/system/multi-user.target.wants/"
	ln -s /dev/null "$root/etc/systemd/system/containerd.service"
}

cp -a "$work/roots/trixie" "$root"
add_kernel
add_tests
mke2fs -q -t ext4 -d "$root" "$dir/disk" 8G >/dev/null

say "Booting the emulated machine; the tests take several minutes."
timeout --foreground 90m unshare --net qemu-system-x86_64 -accel tcg -smp 2 -m 4096 -nodefaults -nic none -display none -no-reboot \
	-serial "file:$dir/console" -serial stdio -kernel "$dir"/kernel/boot/vmlinuz-* \
	-append 'root=/dev/nvme0n1 rw console=ttyS0 quiet panic=-1 mitigations=off' \
	-drive "if=none,id=disk,format=raw,cache=unsafe,file=$dir/disk" -device nvme,serial=test,drive=disk </dev/null | sed -u 's,\r,,' | tee "$dir/output"

if ! grep -qx 'cgroups: cgroup2fs' "$dir/output" || ! grep -qx PASS "$dir/output"; then
	tail -n 20 "$dir/console" >&2
	exit 1
fi
