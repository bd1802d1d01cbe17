#!/usr/bin/env bats
# shellcheck disable=SC2154,SC2016
load ../cli/common

@test "every workload has one checksum on every allocator, and obeys --live" {
    for seed in 1 2 9007199254740991; do
        exits 0 --workload=all --live=200K,1M --idle=0 --forks=1 --seed=$seed --output=$seed.json \
            --alloc=all,bdwgc:batch=1:interior-pointers=0,bdwgc:incremental=1
        holds $seed.json '.cases | group_by([.workload, .chosen]) |
            length >= 20 and all(map(.forks[0].checksum) | unique | length == 1)'
        holds $seed.json 'all(.cases[]; .forks[0].peak_live_bytes / .predicted_live_bytes - 1 | fabs < 0.1)'
        holds $seed.json 'all(.cases[] | select(.chosen.live == "1M");
            .predicted_live_bytes / 1048576 - 1 | fabs < 0.1)'
    done
    holds 1.json '[.cases, $other[0].cases] | transpose | map(select(.[0].workload |
        IN("classic", "binary-trees") | not)) | all(.[0].forks[0].checksum != .[1].forks[0].checksum)' \
        --slurpfile other 2.json
}

@test "it finds the smallest heap, and compares with the best malloc" {
    exits 0 tune --alloc=bdwgc:batch=0:markers=1:interior-pointers=1 --live=3M --max-time=30s --output=r.json
    contains "$output" "against the fastest malloc tried"
    holds r.json '.tuning.budget_bytes == 2 * .cases[0].forks[0].peak_rss_bytes'
    smallest=$(jq .tuning.smallest_heap_bytes r.json)
    exits 3 --live=3M --forks=1 --alloc="bdwgc:heap=$smallest,bdwgc:heap=$((smallest * 3 / 4))" --output=check.json
    holds check.json '[.cases[].status] == ["ok", "oom"]'
}

@test "random traces keep their order across threads" {
    for seed in 1 2 3; do
        random_trace $seed >t.txt
        exits 0 --trace=t.txt --alloc=all,pool --threads=1,2 --forks=2 --timeout=30s --output=r.json
        holds r.json 'all(.cases[]; .forks[0].peak_live_bytes == .threads * $peak)' --argjson peak "$(<peak)"
    done
    exits 0 --trace=t.txt --alloc=system --mode=sample --forks=1 --output=r.json
    holds r.json '.cases[0].forks[0].iterations[-1] | ([.latency[].count] | add) == .ops'
    exits 3 --trace="$ROOT/tests/data/trace.txt" --alloc="$MOCKS/auditing.so:env=MOCK_DAMAGE=0"
    contains "$output" "invalid"
}

@test "reaching a limit ends in a diagnosis, not a failure" {
    exits 1 soak --workload=cache --key=identity --live=256K --memory-limit=24M --duration=5min \
        --alloc=system,bdwgc:max-heap=12M --output=r.json
    holds r.json '[.cases[] | .status, .diagnosis.verdict, .diagnosis.until_limit_ns] ==
        ["over-limit", "program-leak", 0, "oom", "program-leak", 0]'
}

@test "a server that ignores SIGTERM is killed, and one that gets no work is doubted" {
    exits 0 exec --alloc=system --forks=1 --ready='test -s pid' --load='sleep 0.2' -- \
        perl -e '$SIG{TERM} = "IGNORE"; open F, ">pid"; print F $$; close F; sleep 60'
    is_gone "$(<pid)"
    contains "$stderr" "next to no work"
}
