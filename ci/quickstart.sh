#!/usr/bin/env bash
# Builds the ten packages of one Kubernetes version from real binaries into dist/.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=ci/lib.sh
. ci/lib.sh

version=1.34.3
flags=()
if tool=$(conda_tool); then
	say "Taking linux/amd64 binaries from conda-forge, through ${tool##*/}."
	# conda-forge has only this release of the CNI plugins.
	flags=(--arch amd64 --source "$(ci/binaries.sh "$version")" --pin kubernetes-cni=1.3.0)
else
	say "Taking the binaries from the official sites, since micromamba, mamba and conda are not installed."
fi
bin/kubeparcel build "$version" --out dist ${flags[@]+"${flags[@]}"}
