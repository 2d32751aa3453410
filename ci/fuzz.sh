#!/usr/bin/env bash
# Usage: ci/fuzz.sh [DURATION]
# Runs every fuzz test in turn. go test fuzzes only one at a time.
set -euo pipefail
cd "$(dirname "$0")/.."

grep -rEo --include='*_test.go' '^func Fuzz[A-Za-z0-9]+' internal | while IFS=': ' read -r file _ name; do
	echo "${file%/*} $name"
	said=$(go test "./${file%/*}" -run='^$' -fuzz="^$name\$" -fuzztime="${1:-10s}" </dev/null 2>&1) && continue
	# Now and then Go reports the end of the fuzzing time as a failure, with no input to blame.
	if [[ $said != *'context deadline exceeded'* || $said == *'Failing input'* ]]; then
		grep -v '^fuzz:' <<<"$said"
		exit 1
	fi
done
echo "No fuzzer found a fault."
