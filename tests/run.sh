#!/usr/bin/env bash
# Runs test files side by side, and counts them together.
#   run.sh BUILD_FOLDER TIER [NAME...]   a NAME is a file without its ending
# A TIER chooses by bats' tags:
#   quick       the unit tests, and those not tagged `wide`
#   wide        those tagged `wide`
#   sanitized   the quick ones, and those tagged `sanitized`
# Tests tagged `clock` depend on the clock, so they run last, and alone.
set -uo pipefail
shopt -s nullglob
cd "$(dirname "$0")/.." || exit 2

GCBENCH_BUILD=$(realpath "$1")
tier=$2
shift 2
logs=$(mktemp -d)
trap 'rm -rf "$logs"' EXIT

case $tier in
quick) choices='!wide' ;;
wide) choices=wide ;;
sanitized) choices='!wide sanitized' ;;
esac
export GCBENCH_BUILD logs choices

# run_file TAG FILE
run_file() {
    local log=$logs/$1-${2//\//-} filters=() choice status
    for choice in $choices; do filters+=(--filter-tags "$choice,$1"); done
    echo "# $2" >"$log"
    if [[ $2 == *.c ]]; then
        CMOCKA_MESSAGE_OUTPUT=TAP "$GCBENCH_BUILD/unit/$(basename "$2" .c)"
    else
        bats --tap --timing --print-output-on-failure "${filters[@]}" "$2"
    fi >>"$log" 2>&1 </dev/null
    status=$?
    grep -qx '1\.\.0' "$log" || flock "$logs" cat "$log"
    return $((status != 0))
}
export -f run_file

# run_files TAG AT_ONCE reads their names.
run_files() {
    # shellcheck disable=SC2016 # For the inner shell.
    xargs -r -P "$2" -n 1 bash -c 'run_file "$0" "$1"' "$1"
}

files=()
for name in "${@:-*}"; do
    # shellcheck disable=SC2206 # The name may be a pattern.
    [[ $tier == wide ]] || files+=(tests/unit/$name.[c])
    # shellcheck disable=SC2206
    files+=(tests/cli/$name.bat[s])
done
if [[ ${#files[@]} -eq 0 ]]; then
    echo "no test file is named $*" >&2
    exit 2
fi

# Many tests mostly wait, so there are more of them than CPUs.
status=0
printf '%s\n' "${files[@]}" | run_files '!clock' $(($(nproc) + 1)) || status=1
{ grep -l '^# bats .*clock' "${files[@]}" || true; } | run_files clock 1 || status=1

skipped=$(cat "$logs"/* | grep -ci '^ok [0-9].*# skip')
passed=$(($(cat "$logs"/* | grep -c '^ok [0-9]') - skipped))
echo "$passed passed, $(cat "$logs"/* | grep -c '^not ok [0-9]') failed, $skipped skipped"
[[ $status -eq 0 && $passed -gt 0 ]]
