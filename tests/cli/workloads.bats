#!/usr/bin/env bats
# shellcheck disable=SC2154,SC2016
load common

workloads() {
    "$GCBENCH" --workload=all --alloc=pool --dry-run | awk 'NR > 3 { print $1 }'
}

@test "every workload has one checksum on a malloc, a collector and the pool" {
    exits 0 --workload=all --live=200K --idle=0 --forks=1 --alloc=system,bdwgc,pool --output=r.json
    holds r.json '.cases | group_by(.workload) |
        length >= 10 and all(map(.forks[0].checksum) | length == 3 and (unique | length) == 1)'
}

@test "every workload's own account agrees with a counting malloc, and it frees all" {
    contains "$(workloads)" "classic binary-trees mutate handoff cache churn growth buffers fragment burst thread-exit sharing zeroed"
    for workload in $(workloads); do
        exits 0 --workload="$workload" --live=1M --warmup=0 --iterations=2 --forks=1 --output=r.json \
            --alloc="$MOCKS/auditing.so:env=MOCK_REPORT=$PWD/books"
        read -r calls peak left <books
        # Set-up allocates too, outside the count.
        holds r.json '.cases[0].forks[0] | ([.iterations[].ops] | add) as $ops |
            $calls >= $ops and $calls < $ops * 1.15 and $left == 0 and
            (.peak_live_bytes / $peak - 1 | fabs) < 0.03' \
            --argjson calls "$calls" --argjson peak "$peak" --argjson left "$left"
    done
}

@test "every workload notices when its data is damaged" {
    exits 3 --workload=all --live=256K --idle=0 --forks=1 --output=r.json \
        --alloc="$MOCKS/auditing.so:env=MOCK_DAMAGE=1"
    holds r.json '.cases | length >= 10 and all(.status == "invalid")'
}

@test "binary-trees gives the published checks" {
    exits 0 --workload=binary-trees --depth=10 --alloc=system,bdwgc --forks=1 --output=r.json
    holds r.json 'all(.cases[]; [.forks[0].iterations[0].phases[].check // empty] ==
        [4095, 31744, 32512, 32704, 32752, 2047])'
}

@test "handoff reports each role apart, whatever their numbers" {
    exits 0 --workload=handoff --producers=1,3 --consumers=1,4 --queue-length=1,2,7 --trees=1,50 \
        --tree-depth=3 --alloc=system,bdwgc --forks=1 --timeout=20s --output=r.json
    holds r.json 'all(.cases[]; .params as $p | [.forks[0].iterations[0].phases[] | .name, .threads, .ops] ==
        ["producer", $p.producers, $p.producers * $p.trees * 15,
         "consumer", $p.consumers, ($p.producers * $p.trees - 1) * 15])'
    exits 0 --workload=handoff --live=256K --alloc=system --forks=1
    contains "$output" "CPU time by phase"
}

@test "fewer arenas cut what burst keeps, and a purge cuts it too" {
    exits 0 --workload=burst --live=8M --idle=1ms --alloc=system,system:arena_max=2,pool --forks=1 --output=r.json
    holds r.json '[.cases[].forks[0]] | .[1].kept_rss_bytes < .[0].kept_rss_bytes / 2 and
        .[0].purged_rss_bytes < .[0].kept_rss_bytes / 2 and .[2].purged_rss_bytes == null'
    contains "$output" "After a purge"
}

@test "buffers shows jemalloc's cliff in its page faults" {
    exits 0 --workload=buffers --min-size=4M --max-size=4M,16M --cycles=4 --alloc=jemalloc --forks=1 --output=r.json
    holds r.json '[.cases[].summary.minor_faults.mean] | .[1] > 10 * .[0]'
}

@test "fragment separates allocators by their memory" {
    exits 0 --workload=fragment --live=16M --alloc=system,jemalloc --forks=1 --output=r.json
    holds r.json '[.cases[].summary.rss_over_live.mean] | .[0] > 1 and .[1] > 1.2 * .[0]'
}

@test "the cache grows only when it is keyed by identity" {
    exits 0 --workload=cache --key=stable,Identity --live=512K --iterations=15 --alloc=system --forks=1 --output=r.json
    holds r.json '[.cases[].forks[0].peak_live_bytes] | .[0] < 600000 and .[1] > 4 * .[0]'
    holds r.json '.cases[1] | .forks[0].peak_live_bytes / .predicted_live_bytes - 1 | fabs < 0.1'
}

@test "growth counts the bytes moved" {
    exits 0 --workload=growth --max-size=16K --buffers=2 --grow=step,double --forks=1 \
        --alloc="$MOCKS/auditing.so" --output=r.json
    holds r.json '[.cases[].summary | .moves.mean, .moved_bytes.mean / 1024] == [6, 48, 4, 24]'
}

@test "thread-exit exposes a malloc that never reclaims a dead thread's heap" {
    exits 0 --workload=thread-exit --live=1M --generations=8,64 --alloc=system,"$MOCKS/per_thread.so" --forks=1 --output=r.json
    holds r.json '[.cases[].summary.peak_rss_bytes.mean] | .[2] < 1.5 * .[0] and .[3] > 4 * .[1]'
}

@test "sharing counts the blocks that a malloc deals side by side to different threads" {
    exits 0 --workload=sharing --writes=10 --forks=1 --output=r.json \
        --alloc="$MOCKS/per_thread.so,$MOCKS/per_thread.so:env=MOCK_ONE_HEAP=1"
    contains "$output" "Blocks on a cache line with another thread's"
    # Two blocks fit a line, and the threads ask in either order.
    holds r.json '[.cases[].summary] | .[0].shared_own.mean == 0 and .[0].shared_handed.mean == 0 and
        .[1].shared_own.mean > 0.4 and .[1].shared_handed.mean > 0.9'
}

@test "zeroed exposes a malloc that clears every page, and one that clears none" {
    exits 0 --workload=zeroed --alloc=system,"$MOCKS/clearing.so" --forks=1 --output=r.json
    holds r.json '[.cases[].summary.peak_rss_bytes.mean] | .[1] - .[0] > 24 * 1048576 or .[1] > 2 * .[0]'
    exits 3 --workload=zeroed --alloc="$MOCKS/unzeroed.so" --forks=1
    contains "$output" "should have been zero"
}

@test "nobody wins the suite by being the only one to finish it" {
    exits 3 --workload=classic,churn --live=1M --forks=2 --alloc=system,"$MOCKS/crashing.so",pool
    contains "$output" "fewer than two finished it"
    [[ $output != *"is fastest"* && $output != *"*1.00"* ]]
}

@test "a parameter needs a workload that has it" {
    refuses "--workload=churn" --slots=100
}

# bats test_tags=wide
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

# bats test_tags=wide
@test "the scorecard shows a failed case, and gives its allocator no mean" {
    exits 3 --workload=all --live=1M --idle=0 --forks=2 --output=r.json \
        --alloc=system,mimalloc,bdwgc:heap=1.5M:as=small,pool
    [[ ${output//$'\n'/ } == "Over the suite, "*" did not finish it."*Scorecard*oom* ]]
    [[ $(grep -v '^    gcbench ' <<<"$output" | LC_ALL=C.UTF-8 wc -L) -le 80 ]] # A command stays whole.
    holds r.json '.scorecard.time[2] | .geometric_mean == null and .missing > 0'
    holds r.json '([.cases[] | select(.allocator.label == "system").relative.ratio | log] | add / length | exp) /
        .scorecard.time[0].geometric_mean - 1 | fabs < 1e-9'
}
