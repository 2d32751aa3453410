#!/usr/bin/env bash
# Usage: ci/pipeline.sh plan [github|gitlab] | build CELL | stage | verify | promote
# The steps of a release, for any CI system or for a terminal. They need jq, and hand on the folders
# plan/ and dist/. docs/pipelines.md describes the variables.
set -euo pipefail

# Without plan/kubeparcel, the one on PATH is used. An artifact may have lost its mode.
[ ! -e plan/kubeparcel ] || { chmod +x plan/kubeparcel && PATH=$PWD/plan:$PATH; }

read -ra versions <<<"${RELEASE_VERSIONS:-}"
read -ra matrix_flags <<<"${RELEASE_MATRIX_FLAGS:-}"
read -ra build_flags <<<"${RELEASE_BUILD_FLAGS:-}"
read -ra publish_flags <<<"${RELEASE_PUBLISH_FLAGS:-}"

kubeparcel_matrix() {
	kubeparcel matrix "${versions[@]}" "${matrix_flags[@]}" ${RELEASE_CATALOG:+--catalog "$RELEASE_CATALOG"} \
		--missing-from "${RELEASE_URL:?}" "$@"
}

# Prints the matrix for the CI system, or as a table.
plan() {
	if [ ${#versions[@]} = 0 ]; then
		kubeparcel versions update --catalog "${RELEASE_CATALOG:?}" >&2
	fi
	mkdir -p plan
	kubeparcel_matrix ${1:+--ci "$1"} --json >plan/matrix.json
	# For install-test.sh, which runs where there is no jq: each version's files.
	jq -r '.cells[].targets[] | .kubernetes[] as $version | [$version, .target, .file] | join(" ")' plan/matrix.json >plan/files.txt
	kubeparcel_matrix ${1:+--ci "$1"}
}

build() {
	local cell=${1:?name a cell} args
	mapfile -t args < <(jq -r --arg cell "$cell" '.cells[] | select(.name == $cell) | .args[]' plan/matrix.json)
	[ ${#args[@]} != 0 ] || { echo "plan/matrix.json has no cell $cell" >&2 && exit 2; }
	kubeparcel build "${args[@]}" --lock "dist/locks/$cell.json" "${build_flags[@]}"
}

changed_minors() { jq -r '[.cells[].targets[].serves[]] | unique | join(",")' plan/matrix.json; }

# with_key ARGUMENT... runs kubeparcel with the key in a pipe, so that it is never on the runner's disk.
with_key() {
	: "${RELEASE_KEY:?}"
	kubeparcel "$@" --key <(printenv RELEASE_KEY) "${publish_flags[@]}"
}

stage() { with_key repo publish dist --matrix plan/matrix.json --to "${RELEASE_STAGING:?}"; }

# Only the minors that changed, since verifying reads every package.
verify() {
	local minors
	minors=$(changed_minors)
	kubeparcel repo verify "${RELEASE_STAGING:?}" --fingerprint "${RELEASE_FINGERPRINT:?}" ${minors:+--minor "$minors"}
}

# Only the matrix's packages, so that what an abandoned release left in staging stays there.
promote() {
	local minors packages
	minors=$(changed_minors)
	[ -n "$minors" ] || { echo "The matrix is empty, so there is nothing to promote." >&2 && return; }
	mapfile -t packages < <(jq -r '.cells[].targets[] | (.target | split("/")) as $t | "\($t[0])/\($t[1])-\(.revision)/\($t[2])/\($t[3])"' plan/matrix.json)
	with_key repo promote "${packages[@]}" --minor "$minors" --from "${RELEASE_STAGING:?}" --fingerprint "${RELEASE_FINGERPRINT:?}" \
		--to "${RELEASE_PRODUCTION:?}" --url "${RELEASE_URL:?}"
}

case ${1:-} in
plan | build | stage | verify | promote) "$@" ;;
*) sed -n '2s/^# //p' "$0" >&2 && exit 2 ;;
esac
