#!/usr/bin/env bash
# Runs board.bats on an emulated board of each size, side by side.
#   run.sh BUILD_FOLDER BUNDLE MEGABYTES...
set -uo pipefail
cd "$(dirname "$0")/../.." || exit 2

GCBENCH_BUILD=$(realpath "$1") BUNDLE=$(realpath "$2")
export GCBENCH_BUILD BUNDLE
shift 2
tests/board/image.sh "$GCBENCH_BUILD/board" "$GCBENCH_BUILD/bundle-armhf" || exit

runs=()
for megabytes in "$@"; do
    BOARD_MB=$megabytes bats --tap --timing --print-output-on-failure tests/board/board.bats \
        >"$GCBENCH_BUILD/board/$megabytes.log" 2>&1 </dev/null &
    runs+=($!)
done
status=0
for megabytes in "$@"; do
    wait "${runs[0]}" || status=1
    runs=("${runs[@]:1}")
    echo "# An emulated board with $megabytes MB"
    cat "$GCBENCH_BUILD/board/$megabytes.log"
done
exit "$status"
