#!/usr/bin/env bats
# shellcheck disable=SC2154,SC2016
load common

@test "the presets build exactly the published trees and nodes" {
    exits 0 --alloc=pool --preset=boehm,0xbench,modern --forks=1 --output=r.json
    holds r.json '[.cases[].forks[0].iterations[0].phases |
        map(select(.name == "top-down").trees)] ==
        [[33824,8256,2052,512,128,32,8], [37448,8456,2064,512],
         [299592,67650,16512,4104,1024,256]]'
    holds r.json '[.cases[].forks[0].iterations[0].phases |
        map(select(.trees).ops) | add] == [15333862, 2259902, 26735834]'
    holds r.json '[.cases[].forks[0].iterations[0].ops] ==
        [15333863, 2259903, 26735835]'
}

@test "every allocator gives one checksum, and only a collector collects" {
    exits 0 --preset=0xbench --forks=2 --output=r.json
    holds r.json '["system","bdwgc","jemalloc","mimalloc","pool"] -
        [.cases[].allocator.name] == []'
    holds r.json '[.cases[].forks[].checksum] | unique | length == 1'
    holds r.json 'all(.cases[]; (.allocator.name == "bdwgc") ==
        (.forks[0].iterations[0].collections != null))'
}

@test "bdwgc collects as often as in the original" {
    check_collections bdwgc
}

@test "a counting malloc sees the allocations and live bytes reported" {
    for holes in 0 1; do
        exits 0 --alloc="$MOCKS/auditing.so:env=MOCK_REPORT=$PWD/books" \
            "${TINY[@]}" --holes $holes --forks=1 --output=r.json
        [[ $(<books) == $(jq -r '.cases[0].forks[0] |
            "\(.iterations[0].ops) \(.peak_live_bytes) 0"' r.json) ]]
    done
}

@test "the plain program of make bench collects as often as gcbench" {
    collections=$(GC_PRINT_STATS=1 "$BUILD/bench/plain-gc" 16 14 125000 2 8 2>&1 |
        grep -c 'Complete collection')
    exits 0 --alloc=bdwgc --preset=0xbench --forks=1 --output=r.json
    holds r.json '.cases[0].summary.collections.mean + 1 - $n | fabs <= 2' \
        --argjson n "$collections"
}

@test "--live scales the constants to that much live data" {
    exits 0 --alloc=pool --live=1MB,5m --forks=1 --output=r.json
    holds r.json '[[.cases[].forks[0].peak_live_bytes], [1048576, 5242880]] |
        transpose | all(.[0] / .[1] - 1 | fabs < 0.01)'
    exits 0 --alloc=pool --live=AUTO --dry-run
    contains "$output" "classic live="
    refuses "drop one of the two" --live=1M --stretch-depth=12
}

@test "the classic format has the original's lines" {
    exits 0 --alloc=bdwgc --preset=0xbench --forks=1 --format=classic
    [[ ${lines[6]} == "Creating 37448 trees of depth 2" ]]
    [[ ${lines[7]} =~ ^$'\t'"Top down construction took "[0-9]+" msec"$ ]]
    [[ ${lines[8]} =~ ^$'\t'"Bottom up construction took "[0-9]+" msec"$ ]]
    [[ ${lines[-3]} =~ ^"Completed in "[0-9]+" msec"$ ]]
    [[ ${lines[-2]} =~ ^"Completed "[0-9]+" collections"$ ]]
    [[ ${lines[-1]} =~ ^"Heap size is "[0-9]+$ ]]
}

@test "the log, the pauses and the histogram agree with the collection count" {
    exits 0 --alloc=bdwgc --preset=0xbench --forks=2 --gc-log --output=r.json
    holds r.json '.cases[0].forks | map(.iterations[0].collections) | add == $n' \
        --argjson n "$(grep -c ' GC .* paused ' <<<"$stderr")"
    holds r.json '.cases[0].forks[0] | .iterations[0] as $i |
        (.pauses | length) == $i.collections and
        ([.pauses[].duration_ns] | add) == $i.gc_ns and (.timeline | length) > 0'
    holds r.json '.cases[0].forks[1] | .pauses == null and
        ([.pause_histogram[].count] | add) == .iterations[0].collections'
}

@test "phases account for the time of their iteration" {
    exits 0 --alloc=system --preset=0xbench --forks=12 --output=r.json
    # Between two phases a fork may wait for a CPU, so that time is allowed for.
    holds r.json '[.cases[0].forks[].iterations[0] | ([.phases[].wall_ns] | add) as $sum |
        [$sum <= .wall_ns, ($sum + (.waiting_ns // 0)) / .wall_ns]] | all(.[0]) and (map(.[1]) | sort[2] > 0.95)'
}

@test "peak RSS is the worker's own, not its parent's" {
    exits 0 --alloc=system "${TINY[@]}" --forks=1 --output=r.json
    holds r.json '.cases[0].forks[0].peak_rss_bytes | . > 500000 and . < 3000000'
}
