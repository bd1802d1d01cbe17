#!/usr/bin/env bats
# shellcheck disable=SC2154,SC2016
load common

# bats test_tags=sanitized
@test "curve finds tlsf's least arena for churn, under 1.5 times the live data, and a step less fails" {
    local work=(--workload=churn --cycles=5 --warmup=0 --iterations=1 --forks=1)
    exits 0 curve "${work[@]}" --alloc=tlsf --output=r.json
    holds r.json '.curves[0].min_heap_bytes | 2097152 < . and . < 1.5 * 2097152'
    least=$(jq '.curves[0].min_heap_bytes' r.json)
    exits 3 "${work[@]}" --alloc="tlsf:heap=$least,tlsf:heap=$((least - 65536))" --output=r.json
    holds r.json '[.cases[].status] == ["ok", "oom"]'
}

# bats test_tags=wide
@test "tune takes an arena that only just fits the budget" {
    local work=(--workload=churn --live=8M --cycles=1 --warmup=0 --iterations=1 --alloc=tlsf)
    exits 0 curve "${work[@]}" --forks=1 --output=r.json
    # That is the least arena and a tenth, and 3 MiB for the rest of the process.
    exits 0 tune "${work[@]}" --max-time=3s --memory-limit="$(jq '.curves[0].min_heap_bytes * 1.1 + 3145728 | floor' r.json)"
}

@test "tlsf is measured only when named, in an arena that is resident before any call" {
    exits 0 "${TINY[@]}" --dry-run
    [[ $output != *tlsf* ]]
    exits 0 --workload=churn --live=256K --cycles=2 --alloc=tlsf:heap=16M --forks=1 --output=r.json
    holds r.json '.cases[0].forks[0] | .heap_bytes == 16777216 and .peak_rss_bytes > 16777216'
}

# bats test_tags=sanitized
@test "the worst call is the one that is slow in every fork, and the raw maximum is a detail" {
    local work=(--workload=churn --live=256K --cycles=10 --warmup=0 --iterations=1 --mode=sample)
    exits 0 "${work[@]}" --alloc="$MOCKS/slow_once.so:as=mock,tlsf" --forks=8 --output=r.json
    holds r.json '.cases[0] | .summary.latency_max_ns.min >= 30e6 and 2e6 <= .worst_call_ns and .worst_call_ns < 2.2e6'
    holds r.json '.cases[1].worst_call_ns | 0 < . and . < 20e3'
    contains "$output" "Worst call mock 2."
    [[ $output != *"Max free"* ]]
    exits 0 report r.json --details
    contains "$output" "Max Max free"
    exits 0 "${work[@]}" "${ONCE[@]}"
    holds r.json '.cases[0].worst_call_ns == null'
}

# bats test_tags=wide
@test "tlsf conforms, and so does an arena that is wrapped as the manual shows" {
    exits 0 check-worker -- "$BUILD/libexec/worker-tlsf"
    [[ $output != *declined* ]]
    mkdir mine
    awk '/^```c/ { text = "" } /^```$/ && text ~ /ARENA_NAME/ { printf "%s", text; exit } !/^```/ { text = text $0 "\n" }' \
        "$ROOT/docs/arenas.md" >mine/backend.h
    sed 's/tlsf_/my_/; s,allocators/tlsf/tlsf.h,my_heap.h,' "$ROOT/allocators/tlsf/tlsf.c" >mine/my_heap.c
    sed 's/tlsf_/my_/' "$ROOT/allocators/tlsf/tlsf.h" >mine/my_heap.h
    env -u MAKEFLAGS make -s -C "$ROOT" worker BACKEND=mine OUT=worker
    exits 0 tune --alloc=worker:run=./worker --workload=churn --live=1M --cycles=2 --memory-limit=8M --max-time=10s --output=r.json
    holds r.json '.tuning.smallest_heap_bytes | 1048576 < . and . < 2097152'
}
