#!/usr/bin/env bash
# Runs the unit tests and the command-line tests, and counts them together.
#   run.sh BUILD_FOLDER [NAME...]     a NAME is a test file without its ending
set -uo pipefail
shopt -s nullglob
cd "$(dirname "$0")/.." || exit 2

GCBENCH_BUILD=$(realpath "$1")
export GCBENCH_BUILD
shift
log=$(mktemp)
trap 'rm -f "$log"' EXIT
status=0

for name in "${@:-*}"; do
    # shellcheck disable=SC2231 # The name may be a pattern.
    for source in tests/unit/$name.[c] tests/cli/$name.bat[s]; do
        echo "# $source"
        if [[ $source == *.c ]]; then
            CMOCKA_MESSAGE_OUTPUT=TAP "$GCBENCH_BUILD/unit/$(basename "$source" .c)"
        else
            bats --tap --print-output-on-failure "$source"
        fi 2>&1 </dev/null | tee -a "$log" || status=1
    done
done

skipped=$(grep -ci '^ok [0-9].*# skip' "$log")
passed=$(($(grep -c '^ok [0-9]' "$log") - skipped))
echo "$passed passed, $(grep -c '^not ok [0-9]' "$log") failed, $skipped skipped"
[[ $status -eq 0 && $passed -gt 0 ]]
