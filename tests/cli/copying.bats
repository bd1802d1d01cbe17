#!/usr/bin/env bats
# shellcheck disable=SC2154,SC2016
load common

PORTED=--workload=classic,binary-trees,mutate,cache,churn,buffers

@test "copying gives the checksums of a malloc, with any nursery, and under stress" {
    exits 0 "$PORTED" --live=128K --cycles=2 --rows=4 --holes=0,1 --key=stable,identity --forks=2 --output=r.json \
        --alloc=system,copying,copying:nursery=0,copying:heap=4M:nursery=4K,copying:stress=7,copying:stress=501:nursery=0
    holds r.json '.cases | group_by([.workload, .params]) | length == 8 and
        all(length == 6 and all(.status == "ok") and (map(.forks[].checksum) | unique | length) == 1)'
    rm r.json # Its 50,000 pauses would keep the schema's checker busy.
}

@test "stress collects as often as it is told to" {
    exits 0 "${TINY[@]}" --alloc=copying:stress=100 --forks=1 --output=r.json
    holds r.json '.cases[0].forks[0].iterations[0] | .collections == (.ops / 100 | floor)'
}

@test "a semispace needs twice its live blocks, headers included" {
    # The stretch tree has 2^15 - 1 nodes of 32 bytes: just under 1 MiB.
    sizes=(--stretch-depth=14 --long-lived-depth=4 --max-depth=4 --array-size=2 --forks=1 --output=r.json)
    exits 3 "${sizes[@]}" --alloc=copying:nursery=0:heap=2048K,copying:nursery=0:heap=2047K
    holds r.json '[.cases[].status] == ["ok", "oom"]'
}

@test "what copying cannot run is shown with the reason, and is no failure" {
    exits 0 --workload=churn,fragment,handoff --live=128K --alloc=copying --forks=1 --output=r.json
    holds r.json '[.cases[].status] == ["ok", "unsupported", "unsupported"]'
    contains "$output" "holes that freeing leaves"
    exits 2 "${TINY[@]}" --alloc=copying --threads=2
    contains "$output" "serves one thread, and the benchmark has 2"
    refuses "lower nursery=" --alloc=copying:heap=1M:nursery=1M
}

@test "gate leaves out what the baseline cannot run, and doubts what only the candidate cannot" {
    both=("--workload=classic,fragment" --live=128K --metric=rss --threshold=500% --output=r.json)
    exits 0 gate "${both[@]}" --baseline=copying --candidate=copying
    holds r.json '[.comparisons[].workload] == ["classic"]'
    exits 4 gate "${both[@]}" --baseline=bdwgc --candidate=copying
    contains "$output" "the candidate cannot run it"
    exits 2 gate --workload=fragment --live=128K --baseline=copying --candidate=copying
}

# bats test_tags=wide
@test "soak and tune work on copying" {
    exits 1 soak --workload=cache --key=identity --live=256K --rows=64 --alloc=copying --duration=1s --output=r.json
    holds r.json '.cases[0] | .diagnosis.holder == "statement cache" and (.forks[0].vitals[-1] | .reachable_bytes > .live_bytes)'
    exits 0 tune --live=512K --alloc=copying --memory-limit=12M --max-time=3s --output=r.json
    holds r.json '.recommendation.peak_rss_bytes <= 12 * 1048576 and any(.cases[]; .allocator.settings.nursery)'
}
