#!/usr/bin/env bash
# Measures the reference results again; about twenty minutes.
#   results.sh BUILD_FOLDER
set -euo pipefail
cd "$(dirname "$0")/.."

gcbench=$(realpath "$1/gcbench")
mkdir -p results "$1/results"
cd "$1/results"

measure() {
    "$gcbench" "${@:2}" --output="$1.json" >/dev/null
    "$gcbench" report "$1.json" --format=markdown --details >"$OLDPWD/results/$1.md" 2>/dev/null
}

for preset in 0xbench boehm modern; do
    measure $preset --preset=$preset --forks=20
done
measure suite --workload=all --forks=5 --confidence=95
measure tune tune --alloc=bdwgc --memory-limit=64M
measure collectors curve --alloc=jvm:gc=serial,parallel,g1,z,shenandoah,bdwgc,copying,mimalloc \
    --preset=boehm --forks=5 --max-time=15min
