#!/usr/bin/env bash
# Usage: ci/test.sh [go test arguments]
# Runs the tests, and names those that this machine cannot run. With CI set, those fail.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=ci/lib.sh
. ci/lib.sh

KUBEPARCEL_SKIPPED=$(mktemp)
export KUBEPARCEL_SKIPPED
trap 'rm -f "$KUBEPARCEL_SKIPPED"' EXIT

# The longest suite goes first, so that the others run beside it.
[ $# -gt 0 ] || set -- ./test/lifecycle ./...
status=0
go test -count=1 -p=2 -parallel=3 -timeout=20m "$@" || status=$?
if [ -s "$KUBEPARCEL_SKIPPED" ]; then
	printf '\nNot run on this machine:\n'
	sort -u "$KUBEPARCEL_SKIPPED" | sed 's/^/  /'
fi
exit $status
