#!/usr/bin/env bash
# Runs test files, as many at once as there are CPUs, and counts them together.
#   run.sh BUILD_FOLDER quick|wide [NAME...]   a NAME is a file without its ending
set -uo pipefail
shopt -s nullglob
cd "$(dirname "$0")/.." || exit 2

GCBENCH_BUILD=$(realpath "$1")
tier=$2
shift 2
logs=$(mktemp -d)
trap 'rm -rf "$logs"' EXIT
export GCBENCH_BUILD logs

run_file() {
    local log=$logs/${1//\//-} status
    echo "# $1" >"$log"
    if [[ $1 == *.c ]]; then
        CMOCKA_MESSAGE_OUTPUT=TAP "$GCBENCH_BUILD/unit/$(basename "$1" .c)"
    else
        bats --tap --timing --print-output-on-failure "$1"
    fi >>"$log" 2>&1 </dev/null
    status=$?
    flock "$logs" cat "$log"
    return $((status != 0))
}
export -f run_file

files=()
for name in "${@:-*}"; do
    # shellcheck disable=SC2206 # The name may be a pattern.
    if [[ $tier == quick ]]; then
        files+=(tests/unit/$name.[c] tests/cli/$name.bat[s])
    else
        files+=(tests/wide/$name.bat[s])
    fi
done
if [[ ${#files[@]} -eq 0 ]]; then
    echo "no $tier test is named $*" >&2
    exit 2
fi

# shellcheck disable=SC2016 # For the inner shell.
printf '%s\n' "${files[@]}" | xargs -P "$(nproc)" -n 1 bash -c 'run_file "$0"'
status=$?

skipped=$(cat "$logs"/* | grep -ci '^ok [0-9].*# skip')
passed=$(($(cat "$logs"/* | grep -c '^ok [0-9]') - skipped))
echo "$passed passed, $(cat "$logs"/* | grep -c '^not ok [0-9]') failed, $skipped skipped"
[[ $status -eq 0 && $passed -gt 0 ]]
