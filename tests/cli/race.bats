#!/usr/bin/env bats
# shellcheck disable=SC2154,SC2016
load common

@test "a race drops a clear loser, and its short report opens with the answer" {
    exits 0 --alloc="system,$MOCKS/padded.so:env=MOCK_PADDING=20000:as=slow,pool" --live=256K --output=r.json
    [[ ${lines[0]} == "system is fastest; the next, slow, takes"* && ${#lines[@]} -le 20 ]]
    contains "$output" "Memory: system peaks at"
    contains "$output" "Ratios are of own time"
    [[ $output != *"Cost of one pass"* ]]
    holds r.json '.answers == [{benchmark: "classic live=256K", verdict: "fastest", leaders: ["system"], within: null, time: "own"}]'
    holds r.json '.confidence == 0.95 and .complete and (.cases[0].forks | length) >= 10 and
        (.cases[2].forks | length) == 3 and (.cases[1] | .relative.low > 1 and .summary.wall_ns.n >= 3)'
    exits 0 report r.json --details
    contains "$output" "Cost of one pass"
    contains "$output" "Machine:"
}

@test "an undecided race gives a command that runs its leaders on the same work" {
    exits 0 --alloc="system,system:as=it's" --live=300K --seed=7 --max-time=1ms --output=r.json
    holds r.json '.answers[0] | .verdict == "undecided" and (.leaders | sort) == ["it\u0027s", "system"]'
    holds r.json '.stopping.reason == "max-time"'
    local command
    command=$(sed -n 's/^    gcbench //p' <<<"$output")
    eval "exits 0 $command --max-time=1ms --output=again.json"
    holds again.json '.seed == 7 and [.cases[] | .params, .allocator.spec] == [$first[0].cases[] | .params, .allocator.spec]' \
        --slurpfile first r.json
}

@test "--forks runs whole forks only, as many as asked, and one allocator gets ten" {
    exits 0 --alloc=system,mimalloc "${TINY[@]}" --forks=4 --output=r.json
    holds r.json '.confidence == 0.999 and all(.cases[]; (.forks | length) == 4 and .interleavings == null and .schedule == null)'
    exits 0 --alloc=bdwgc,pool "${TINY[@]}" --output=r.json
    holds r.json '[.cases[].forks | length] == [10, 10] and .answers == []'
    contains "$output" "top-down"
}

@test "--interleave is refused where it cannot apply" {
    refuses "needs a race" --alloc=system,mimalloc --forks=3 --interleave
    refuses "needs a race" --alloc=system --interleave=5ms
    refuses "expected auto, off, or a time from 1ms to 1s" --interleave=20
    exits 0 --alloc=system "${TINY[@]}" --forks=1 --interleave=OFF
}

@test "interleaved runs are kept apart from forks, and a program has none unless asked" {
    local program=(perl -e '$x += $_ for 1 .. 3e5')
    exits 0 exec --alloc=system,mimalloc --max-time=1s --output=off.json -- "${program[@]}"
    holds off.json 'all(.cases[]; .schedule == "race" and .interleavings == null)'
    exits 0 exec --alloc=system,mimalloc --max-time=2s --interleave=2ms --output=on.json -- "${program[@]}"
    holds on.json '.cases[0] | (.interleavings[0] | .rival == "mimalloc" and .slice_ns == 2000000 and (.runs | length) > 0)
        and [.forks[].round] == [range(.forks | length)]'
}

@test "a program that sleeps is not interleaved, and the report says so" {
    exits 0 exec --alloc=system,mimalloc --max-time=1s --interleave --output=r.json -- sleep 0.02
    contains "$stderr" "despite --interleave: a side sleeps or waits"
    holds r.json 'all(.cases[]; .interleavings == null)'
}

@test "a program whose copies collide is not blamed on an allocator" {
    exits 0 exec --alloc=system,mimalloc --max-time=2s --interleave=2ms --output=r.json -- \
        perl -e 'open L, "<", "."; flock L, 6 or die "locked"; $x += $_ for 1 .. 1e6'
    contains "$stderr" "interleaving was given up"
    holds r.json 'all(.cases[]; .status == "ok")'
}

@test "a gate does not pass a malloc that blocks" {
    exits 1 gate --baseline=system --candidate="$MOCKS/napping.so:env=MOCK_NAP_US=10000" \
        --workload=classic --live=256K --metric=time --output=r.json
    holds r.json '.comparisons[0] | .time == "own" and .interleaved_pairs == 0'
    contains "$output" "Time is own time"
}
