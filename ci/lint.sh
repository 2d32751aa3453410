#!/usr/bin/env bash
# Runs the type check and the linters. The maintainer scripts are only whole once
# rendered, so shellcheck gets those of every package and minor.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=ci/lib.sh
. ci/lib.sh

for tool in golangci-lint shellcheck; do
	command -v "$tool" >/dev/null || { say "$tool is not installed, and ci/setup.sh cannot install it here." && exit 1; }
done

go build ./...
golangci-lint run
bin/kubeparcel lint

git ls-files -z --cached --others --exclude-standard '.ci/run' 'ci/*.sh' 'test/*.sh' | xargs -0 shellcheck --external-sources

rendered=$(mktemp -d)
trap 'rm -rf "$rendered"' EXIT
minors=$(bin/kubeparcel versions | awk 'NR > 1 { print $1 }')
packages=$(basename -s .yaml specs/*.yaml | paste -sd,)
bin/kubeparcel render "${minors//$'\n'/,}" --package "$packages" --arch amd64 --pin cri-tools=1.0.0,kubernetes-cni=1.0.0 \
	--out "$rendered" >/dev/null 2>&1
# Each distinct script once. Every phase holds the whole library, so some of it is unused (SC2034, SC2317).
grep -rlZ '^#!/bin/sh' "$rendered" | xargs -0 cksum | sort -u -k1,2 | cut -d' ' -f3- | xargs -d'\n' shellcheck --external-sources --exclude=SC2034,SC2317
