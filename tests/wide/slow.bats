#!/usr/bin/env bats
# shellcheck disable=SC2154,SC2016
load ../cli/common

@test "every workload has one checksum on every allocator, and obeys --live" {
    for seed in 1 9007199254740991; do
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
        --slurpfile other 9007199254740991.json
}

@test "it finds the smallest heap, and points to curve" {
    exits 0 tune --alloc=bdwgc:batch=0:markers=1:interior-pointers=1 --live=3M --max-time=30s --output=r.json
    contains "$output" "gcbench curve shows what each size costs"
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

@test "the recommendation is confirmed on fresh forks, and keeps to the budget" {
    exits 0 tune --alloc=bdwgc:as=mine --preset=0xbench --memory-limit=16MB --max-time=8s --output=r.json
    spec=$(jq -r .recommendation.spec r.json)
    contains "$output" "--alloc=$spec"
    holds r.json '[.cases[] | select(.stage == "confirm")] as $c | .recommendation |
        (.spec | IN($c[].allocator.label)) and ($c[0].forks | length) >= 4'
    holds r.json '[.cases[] | select(.stage == "confirm")] as $c | .recommendation |
        def own: [.wall_ns - (.waiting_ns // 0), ([.cpu_ns, .wall_ns] | min)] | max;
        def gain(clock): [$c[].forks | map(.iterations[0] | clock | log) | add / length] | .[1] - .[0];
        .speedup == null or ((.speedup | log) as $log | any(gain(own), gain(.wall_ns); . - $log | fabs < 1e-9))'
    holds r.json 'any(.cases[]; .allocator.settings.heap and .allocator.settings.batch)'
    exits 0 --alloc="$spec" --preset=0xbench --memory-limit=16MB --forks=5
}

@test "a heap that one pass would not fill still keeps to the budget in a long run" {
    exits 0 tune --alloc=bdwgc --live=1M --memory-limit=40M --max-time=3s --output=r.json
    holds r.json 'any(.cases[]; .stage == "steady" and .summary.collections.mean > 0)'
    exits 0 --alloc="$(jq -r .recommendation.spec r.json)" --live=1M --iterations=20 --forks=1 --memory-limit=40M
}

@test "--calibrate lists each threshold once, in order, the given one among them" {
    exits 0 gate --baseline=system --calibrate --workload=classic --live=1M --threshold=3% --output=own.json
    holds own.json '[.estimates[].threshold * 100 | round] == [1, 2, 3, 5, 10, 20]'
    # A wider threshold needs fewer pairs, and no pass takes fewer than six.
    holds own.json '[.estimates[].pairs] | .[0] > .[-1] and .[-1] >= 6'
    exits 0 gate --baseline=system --calibrate --workload=classic --live=1M --threshold=10% --output=usual.json
    holds usual.json '[.estimates[].threshold * 100 | round] == [1, 2, 5, 10, 20]'
}

@test "bdwgc's settings reach Guile, and lower the collections that it counts" {
    script='(let loop ((i 0)) (if (< i 300) (begin (iota 10000) (loop (+ i 1)))))
        (display (assq-ref (gc-stats) (quote gc-times)) (current-error-port))'
    exits 0 exec --alloc=bdwgc --forks=1 --show-output -- guile -c "$script"
    plain=$stderr
    exits 0 exec --alloc=bdwgc:initial-heap=64M --forks=1 --show-output -- guile -c "$script"
    [[ ${stderr%%[!0-9]*} -lt ${plain%%[!0-9]*} ]]
    refuses "change of code" exec --alloc=bdwgc:batch=1 -- guile -c 1
    refuses "not linked to libgc" exec --alloc=bdwgc -- true
    exits 0 tune --alloc=bdwgc --memory-limit=48M --max-time=3s --output=r.json -- guile -c "$script"
    holds r.json 'any(.cases[]; .allocator.settings["initial-heap"]) and all(.cases[]; .allocator.settings.batch == null)'
}

@test "the scorecard shows a failed case, and gives its allocator no mean" {
    exits 3 --workload=all --live=1M --idle=0 --forks=2 --output=r.json \
        --alloc=system,mimalloc,bdwgc:heap=1.5M:as=small,pool
    [[ ${output//$'\n'/ } == "Over the suite, "*" did not finish it."*Scorecard*oom* ]]
    [[ $(grep -v '^    gcbench ' <<<"$output" | LC_ALL=C.UTF-8 wc -L) -le 80 ]] # A command stays whole.
    holds r.json '.scorecard.time[2] | .geometric_mean == null and .missing > 0'
    holds r.json '([.cases[] | select(.allocator.label == "system").relative.ratio | log] | add / length | exp) /
        .scorecard.time[0].geometric_mean - 1 | fabs < 1e-9'
}

@test "soak and tune work on copying" {
    exits 1 soak --workload=cache --key=identity --live=256K --rows=64 --alloc=copying --duration=1s --output=r.json
    holds r.json '.cases[0] | .diagnosis.holder == "statement cache" and (.forks[0].vitals[-1] | .reachable_bytes > .live_bytes)'
    exits 0 tune --live=512K --alloc=copying --memory-limit=12M --max-time=3s --output=r.json
    holds r.json '.recommendation.peak_rss_bytes <= 12 * 1048576 and any(.cases[]; .allocator.settings.nursery)'
}
