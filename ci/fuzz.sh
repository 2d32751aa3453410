#!/usr/bin/env bash
# Usage: ci/fuzz.sh [DURATION]
# Runs every fuzz test in turn. go test fuzzes only one at a time.
set -euo pipefail
cd "$(dirname "$0")/.."

grep -rEo --include='*_test.go' '^func Fuzz[A-Za-z0-9]+' internal | while IFS=': ' read -r file _ name; do
	echo "${file%/*} $name"
	go test "./${file%/*}" -run='^$' -fuzz="^$name\$" -fuzztime="${1:-10s}" </dev/null | tail -n 20 | grep -v '^fuzz:'
done
