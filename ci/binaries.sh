#!/usr/bin/env bash
# Usage: ci/binaries.sh VERSION...
# Makes a flat folder of real linux/amd64 binaries for each Kubernetes version, and prints its path.
# Kubernetes and the CNI plugins are conda-forge's builds; crictl is built from its Go module.
set -euo pipefail
# shellcheck source=ci/lib.sh
. "$(dirname "$0")/lib.sh"

crictl_version=1.34.0
cni_version=1.3.0
export CONDA_SUBDIR=linux-64

# place FILE... DIR
place() { ln -f "$@" 2>/dev/null || cp "$@"; }

make_companions() {
	local dir=$work/companions.new modules
	rm -rf "$dir" && mkdir -p "$dir/cni"
	say "Fetching the CNI plugins $cni_version, and compiling crictl $crictl_version (about two minutes)"
	conda_create "$work/env-cni" --no-deps "cni-plugins=$cni_version"
	place "$work"/env-cni/lib/cni/* "$dir/cni"
	# go install refuses GOBIN for another platform, so the binary is looked up under a GOPATH.
	modules=$(go env GOMODCACHE)
	GOBIN='' GOMODCACHE=$modules GOPATH=$dir/go GOOS=linux GOARCH=amd64 \
		go install -ldflags='-s -w' "sigs.k8s.io/cri-tools/cmd/crictl@v$crictl_version"
	find "$dir/go/bin" -type f -name crictl -exec mv {} "$dir" \;
	rm -rf "$dir/go" "$work/env-cni"
	mv "$dir" "$work/companions"
}

make_version() {
	local version=$1 dir=$work/kubernetes/$1.new env=$work/env-$1
	rm -rf "$dir" && mkdir -p "$dir/cni"
	say "Fetching Kubernetes $version"
	conda_create "$env" --no-deps "kubernetes-node=$version" "kubernetes-client=$version"
	place "$env"/bin/{kubelet,kubeadm,kubectl} "$work/companions/crictl" "$dir"
	place "$work"/companions/cni/* "$dir/cni"
	rm -rf "$env"
	mv "$dir" "${dir%.new}"
}

[ -d "$work/companions" ] || make_companions
for version; do
	[ -d "$work/kubernetes/$version" ] || make_version "$version"
	echo "$work/kubernetes/$version"
done
