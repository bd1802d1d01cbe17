#!/usr/bin/env bats
# shellcheck disable=SC2154,SC2016
load common

# The stretch tree has 2^16 - 1 nodes, of 32 bytes with a header: just under 2 MiB.
SMALL=(--stretch-depth=15 --long-lived-depth=10 --max-depth=4 --array-size=2)

@test "curve finds least heaps that hold when tried, and ends in an answer" {
    exits 0 curve "${SMALL[@]}" --alloc=bdwgc,copying:nursery=0:as=semi,mimalloc --forks=2 --no-jitter --output=r.json --output=r.html
    holds r.json '.curves[1] | .label == "semi" and .min_heap_bytes == 4194304 and .too_small_bytes == 4194304 - 262144'
    holds r.json '.curves | all(.min_heap_bytes as $least | .points | length > 2 and all(.heap_bytes >= $least and .overhead_wall >= 1 and .overhead_cpu >= 1))'
    holds r.json '.curves[0].points | .[0].collections > .[-1].collections'
    contains "$output" "only bdwgc runs"
    contains "$output" "within 5% of mimalloc"
    grep -q "Collections in one pass" r.html
    [[ $("$GCBENCH" report r.json) == "$output" ]]
}

@test "curve refuses what has no curve, and shows what a collector cannot run" {
    refuses "needs an allocator that takes heap=" curve --alloc=mimalloc,bdwgc:heap=3x
    refuses "one workload" curve --live=1M,2M
    exits 2 curve --workload=fragment --live=256K --alloc=copying
    contains "$output" "unsupported"
    exits 3 curve "${SMALL[@]}" --alloc=copying --memory-limit=4M
    contains "$output" "completed in no heap"
}
