#!/usr/bin/env bash
# Runs each fuzzer from its inputs in tests/fuzz/inputs, where findings are kept.
#   run.sh BUILD_FOLDER SECONDS      0 seconds only replays those inputs
set -euo pipefail
cd "$(dirname "$0")/../.."

limit=-max_total_time=$2
if [[ $2 -eq 0 ]]; then limit=-runs=0; fi
for source in tests/fuzz/*.c; do
    name=$(basename "$source" .c)
    mkdir -p "$1/corpus/$name"
    if [[ $name == result ]]; then cp tests/data/result-v*.json "$1/corpus/$name"; fi
    "$1/fuzz/$name" "$limit" -verbosity=0 -print_final_stats=1 -max_len=131072 \
        -artifact_prefix="$1/$name-" "$1/corpus/$name" "tests/fuzz/inputs/$name" \
        >"$1/$name.log" 2>&1 || {
        tail -n 40 "$1/$name.log"
        exit 1
    }
    echo "fuzz $name: no finding in $(sed -n 's/.*executed_units: //p' "$1/$name.log") runs"
done
