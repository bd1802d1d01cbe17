#!/usr/bin/env bats
# shellcheck disable=SC2154,SC2016
load common

@test "a cache keyed by identity is a program leak, and is named" {
    exits 1 soak --workload=cache --key=identity --live=256K --alloc=bdwgc,system --duration=1s --output=r.json
    holds r.json 'all(.cases[].diagnosis; .verdict == "program-leak" and .holder == "statement cache" and
        .low > 0 and .until_limit_ns > 0)'
    holds r.json '.cases[0].forks[0].vitals[-1] | .reachable_bytes / .live_bytes | . >= 1 and . < 1.5'
    holds r.json 'all(.cases[].forks[0]; (.vitals | length) < 400)'
    contains "$output" "held by the statement cache"
}

@test "the same cache keyed by the connection is stable" {
    exits 0 soak --workload=cache --live=256K --alloc=system --duration=1s --output=r.json
    holds r.json '.cases[0].diagnosis.verdict == "stable"'
}

@test "a malloc that drops frees is allocator growth" {
    exits 1 soak --workload=churn --live=256K --alloc="$MOCKS/leaking.so" --duration=1s --output=r.json
    holds r.json '.cases[0].diagnosis.verdict == "allocator-growth"'
}

@test "too short a soak is inconclusive, and a crash is a failure" {
    exits 4 soak --alloc=system --preset=0xbench --duration=1ms
    contains "$output" "raise --duration"
    exits 3 soak --alloc="$MOCKS/crashing.so" --duration=1s
}

@test "an interrupted soak keeps what it has seen" {
    run -130 timeout --preserve-status -s INT 1.5 "$GCBENCH" soak --workload=cache --key=identity \
        --live=256K --alloc=system --output=r.json
    holds r.json '.cases[0] | .status == "interrupted" and .diagnosis.verdict == "program-leak"'
}

# bats test_tags=wide
@test "reaching a limit ends in a diagnosis, not a failure" {
    exits 1 soak --workload=cache --key=identity --live=256K --memory-limit=24M --duration=5min \
        --alloc=system,bdwgc:max-heap=12M --output=r.json
    holds r.json '[.cases[] | .status, .diagnosis.verdict, .diagnosis.until_limit_ns] ==
        ["over-limit", "program-leak", 0, "oom", "program-leak", 0]'
}
