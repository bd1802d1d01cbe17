#!/usr/bin/env bats
# A user's program that is linked to libgc.
# shellcheck disable=SC2154,SC2016
load common
load leaks

HEAP=$PROGRAMS/gc_heap

# Holds the first fork to the figures that the program printed.
counts_as_it_does() {
    local count ms
    read -r count ms < <(sed -n 's/^collections //p' <<<"$stderr")
    holds r.json '.cases[0].summary | .collections.mean == $count and (.gc_ns.mean / 1e6 / $ms - 1 | fabs) < 0.1 and
        .pause_max_ns.mean > 0 and .gc_share.mean < 1' --argjson count "$count" --argjson ms "$ms"
    [[ $count -gt 5 ]]
}

@test "collections and pauses are those that the program's own listener hears, also from a script" {
    exits 0 exec --alloc=bdwgc --forks=1 --show-output --gc-log --output=r.json -- "$HEAP" 8 steady
    counts_as_it_does
    [[ $(grep -c '] GC [0-9]* at ' <<<"$stderr") -eq $(jq '.cases[0].summary.collections.mean | round' r.json) ]]
    exits 0 exec --alloc=bdwgc --forks=1 --show-output --output=r.json -- sh -c '"$0" 8 steady; true' "$HEAP"
    counts_as_it_does
}

@test "Guile's collections are within one of its own count" {
    exits 0 exec --alloc=bdwgc --forks=1 --show-output --output=r.json -- guile -c \
        '(do ((i 0 (+ i 1))) ((= i 100)) (iota 20000)) (format (current-error-port) "own ~a\n" (assq-ref (gc-stats) (quote gc-times)))'
    holds r.json '$own > 5 and (.cases[0].summary.collections.mean - $own | fabs) <= 1' --argjson own "$(sed -n 's/^own //p' <<<"$stderr")"
}

@test "exec includes the collector as the one in use, and no malloc is invalid for being idle" {
    exits 0 exec --forks=1 --output=r.json -- "$HEAP" 1 steady
    holds r.json 'any(.cases[]; .label == "bdwgc" and .in_use) and all(.cases[]; .status == "ok" and .summary.collections.mean > 0)'
    contains "$output" "Collections: bdwgc makes"
}

@test "pauses are judged and limited" {
    exits 0 exec --alloc=bdwgc,bdwgc:initial-heap=4M --metric=pause --forks=2 --output=r.json -- "$HEAP" 1 steady
    holds r.json '.answers[0].metric == "pause" and all(.cases[]; .status == "ok" and .score > 0)'
    exits 1 tune --alloc=bdwgc --max-pause=1us --memory-limit=16M --max-time=1s -- "$HEAP" 1 steady
    refuses "has no collector" tune --max-pause=1ms -- true
}

@test "a heap that is too small is oom, and a program with no collector is told so" {
    exits 3 exec --alloc=bdwgc:heap=2M --output=r.json -- "$HEAP" 8 steady
    holds r.json '.cases[0].status == "oom"'
    exits 3 exec --alloc=bdwgc -- sh -c true
    contains "${lines[*]:0:2}" "no process of the command uses libgc"
    refuses "uses no collector" curve -- true
}

@test "memory starts from the collector, and tells data that is held to the end from garbage" {
    exits 0 memory --max-slowdown=0 --output=r.json -- "$HEAP" 32 local
    holds r.json '.cases[0] | .label == "bdwgc" and .memory.cause == "live" and (.memory.typical.live_bytes / 1048576 - 32 | fabs) < 2'
    exits 0 memory --max-slowdown=0 --output=r.json -- "$HEAP" 32 dropped
    holds r.json '.cases[0].memory | .cause == "idle" and .typical.live_bytes < 2e6 and .typical.collector_bytes > 30e6'
    contains "$output" "garbage and free space in the collector's heap"
}

@test "watching makes no collection of its own, also in a script on another malloc" {
    exits 0 exec --alloc=jemalloc --forks=1 --output=r.json -- "$HEAP" 8 steady
    mv r.json bare.json
    run "$GCBENCH" soak --alloc=jemalloc --output=r.json -- sh -c '"$0" 8 steady; true' "$HEAP"
    holds r.json '[., $bare[0] | .cases[0].summary.collections.mean] | .[0] / .[1] - 1 | fabs <= 0.1' --slurpfile bare bare.json
    holds r.json '[.cases[0].forks[0].vitals[].parts.own_maps_bytes // 0] | max < 1e6'
}

@test "malloc's blocks that wait for finalizers are said to" {
    soak bdwgc "$HEAP" 0 owners
    says program-leak live
    contains "$output" "pile up until finalizers run"
}

@test "garbage in a roomy heap is no leak, and stays in RSS" {
    GC_INITIAL_HEAP_SIZE=256M run "$GCBENCH" soak --duration=900ms --output=r.json -- "$PROGRAMS/gc_ticker" steady
    says inconclusive
    contains "$output" "garbage is filling the collector's heap"
    holds r.json '.cases[0].diagnosis.end.collector_bytes > 8e6'
}

@test "blocks that are never collected are blamed on their function" {
    SOAK_DURATION=1500ms soak bdwgc "$PROGRAMS/gc_ticker" uncollectable
    holds r.json '.cases[0].diagnosis.sites[0].function == "pin"'
}

# bats test_tags=wide,sanitized
@test "tune drops a setting that the program does not take up" {
    exits 0 tune --max-time=10s --alloc=bdwgc --output=r.json -- "$HEAP" 4 steady
    [[ $output != *"overrides a setting"* ]]
    holds r.json '.recommendation != null and (.recommendation.spec | contains("markers") | not)'
}

# bats test_tags=wide,sanitized
@test "memory offers a periodic collection for garbage that is never collected" {
    exits 0 memory --max-slowdown=100 --max-time=50s --output=r.json -- "$HEAP" 32 dropped ticks
    holds r.json '.trimming | .typical_rss_bytes < .today_rss_bytes / 2'
    contains "$output" "GC_gcollect_and_unmap() twice a second"
}

# bats test_tags=wide,sanitized
@test "curve finds a least heap that holds, and its advice can be pasted" {
    exits 0 curve --forks=3 --output=r.json --output=r.html -- "$HEAP" 16 steady
    contains "$stderr" "this will take up to about"
    least=$(jq .curves[0].min_heap_bytes r.json)
    [[ $least -gt $((16 << 20)) && $least -le $((24 << 20)) ]]
    GC_INITIAL_HEAP_SIZE=$least GC_MAXIMUM_HEAP_SIZE=$least "$HEAP" 16 steady
    run ! env GC_INITIAL_HEAP_SIZE=$((least - (2 << 20))) GC_MAXIMUM_HEAP_SIZE=$((least - (2 << 20))) "$HEAP" 16 steady
    exits 0 curve --forks=3 --metric=collections --output=r.json -- "$HEAP" 16 steady
    [[ ${lines[0]} == "Use bdwgc in a heap of"* ]]
    run -0 bash -c "$(grep -m1 '^    GC_' <<<"$output")"' "$0" 16 steady' "$HEAP"
    holds r.json '[.cases[] | select(.stage == "confirm").summary.collections.mean] | (.[0] - $own | fabs) <= 1 and .[0] < .[1]' \
        --argjson own "$(cut -d' ' -f2 <<<"$output")"
}

@test "a program that replaces the limit on its heap gets no least heap" {
    OWN_LIMIT=1 exits 3 curve --max-time=5s --output=r.json -- "$HEAP" 4 steady
    contains "$output" "the program overrides a setting"
    holds r.json '.curves[0].enough_bytes == null'
}

@test "a program that calls libgc's handler itself, as Guile does, is oom" {
    exits 3 exec --alloc=bdwgc:heap=8M --forks=1 --output=r.json -- guile -c '(define v (iota 1000000))'
    holds r.json '.cases[0].status == "oom"'
}
