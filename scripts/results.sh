#!/usr/bin/env bash
# Measures the reference results again; about half an hour for all.
#   results.sh BUILD_FOLDER [NAME...]
set -euo pipefail
cd "$(dirname "$0")/.."

root=$PWD gcbench=$(realpath "$1/gcbench") names=" ${*:2} "
mkdir -p results "$1/results"
cp tests/bench/dropping.py "$1/results"
cd "$1/results"

# measure NAME COMMAND ARGUMENT...
measure() {
    [[ $names == '  ' || $names == *" $1 "* ]] || return 0
    "$gcbench" "$2" --output="$1.json" "${@:3}" >/dev/null
    "$gcbench" report "$1.json" --format=markdown >"$root/results/$1.md" 2>/dev/null
}

for preset in 0xbench boehm modern; do
    measure $preset run --preset=$preset
done
measure suite run --workload=all --alloc=system,jemalloc,mimalloc
measure standard exec --suite=standard
measure memory-python memory -- /usr/bin/python3 dropping.py
measure memory-redis memory --load="redis-cli -p @PORT@ eval 'for i = 1, 400000 do redis.call(\"set\", i, string.rep(\"x\", 200)) end \
for i = 1, 400000 do if i % 10 > 0 then redis.call(\"del\", i) end end' 0" -- redis-server --bind 127.0.0.1 --port @PORT@ --save ''
measure tune tune --alloc=bdwgc --memory-limit=64M
measure collectors curve --alloc=jvm:gc=serial,parallel,g1,z,shenandoah,bdwgc,copying,mimalloc \
    --preset=boehm --forks=5 --max-time=15min
measure latency curve --workload=serve --alloc=jvm:gc=serial,parallel,g1,z,shenandoah,bdwgc,bdwgc:incremental=1,copying,system \
    --live=8M --span=1s --forks=3 --max-time=15min
for preset in 0xbench boehm modern; do
    measure arena-$preset curve --alloc=tlsf --preset=$preset --forks=3
done
measure worst-calls run --mode=sample --alloc=tlsf,system,musl,mimalloc,bdwgc --preset=0xbench,boehm,modern --forks=3
