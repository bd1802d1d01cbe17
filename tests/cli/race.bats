#!/usr/bin/env bats
# shellcheck disable=SC2154,SC2016
load common

@test "a race drops a clear loser, and its short report opens with the answer" {
    exits 0 --alloc="system,$MOCKS/padded.so:env=MOCK_PADDING=20000:as=slow,pool" --live=256K --output=r.json
    [[ ${lines[0]} == "Stay with system, which is in use today." && ${#lines[@]} -le 20 ]]
    contains "$output" "system is fastest; the next, slow, takes"
    contains "$output" "Memory: system peaks at"
    contains "$output" "Time is own time"
    [[ $output != *"Cost of one pass"* && $(tail -4 <<<"$output") == *Versions:*Machine:* ]]
    holds r.json '.answers == [{metric: "time", recommended: "system", benchmark: "classic live=256K", verdict: "fastest",
        leaders: ["system"], within: null, time: "own"}]'
    holds r.json '.confidence == 0.95 and .complete and (.cases[0].forks | length) >= 10 and
        (.cases[2].forks | length) == (.cases[0].forks | length) and (.cases[1] | .relative.low > 1 and .summary.wall_ns.n >= 5)'
    holds r.json '.cases | (.[1].score / .[0].score / .[1].relative.ratio - 1 | fabs) < 1e-9'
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

@test "too few forks to bound a ratio are said to be so" {
    exits 0 --alloc="system,$MOCKS/padded.so:env=MOCK_PADDING=2000" "${TINY[@]}" --forks=2 --confidence=99.9999
    contains "$output" "(too few forks)"
    exits 0 --alloc="$MOCKS/padded.so:env=MOCK_PADDING=2000,mimalloc" "${TINY[@]}" --forks=2 --confidence=99.9999
    [[ $output == "Change nothing on this evidence."* ]]
    exits 0 --alloc=jemalloc,mimalloc --workload=churn,cache --live=64K --forks=1
    [[ $output == "Change nothing on this evidence."* ]]
}

@test "a wide interval is not called much the same" {
    exits 0 --alloc=jemalloc,mimalloc "${TINY[@]}" --forks=6 --confidence=95 --output=r.json
    jq '.cases[0].forks[].iterations[].wall_ns = 1e8 |
        .cases[1].forks[] |= (.iterations[].wall_ns = if .round % 2 == 0 then 7e7 else 15e7 end)' r.json >wide.json
    exits 0 report wide.json
    contains "$output" "it takes between"
}

@test "the line that the headline gives puts the winner into a program" {
    exits 0 exec --alloc=system,jemalloc:narenas=3 --score='n:higher:n=([0-9]+)' --forks=2 -- sh -c 'echo n=1${MALLOC_CONF:+0}'
    [[ ${lines[*]:0:3} == *"Use jemalloc:narenas=3: against system, which is in use today, its n is 10.0"* ]]
    run bash -c "$(grep '^    ' <<<"$output")"' sh -c "echo \$MALLOC_CONF; cat /proc/self/maps"'
    [[ $output == *narenas:3*libjemalloc* ]]
}

@test "the malloc that a program is linked to is the one in use" {
    compile linked '#include <stdlib.h>
        int main(void) { free(malloc(1)); }' -fno-builtin -Wl,--no-as-needed -l:libjemalloc.so.2
    exits 0 exec --alloc=system,jemalloc,jemalloc:narenas=1 --forks=1 --output=r.json -- ./linked
    holds r.json '[.cases[].in_use] == [null, true, null] and (.cases[0].allocator.environment.LD_PRELOAD | test("libc.so"))'
}

@test "every report leads with a sentence, and ends with its versions and machine" {
    for sample in "$ROOT"/tests/data/result-v*.json; do
        exits 0 report "$sample" --format=markdown
        [[ ${lines[0]} == \*\**.\*\* && ${lines[-1]} == *Machine:* ]]
    done
}

@test "a gate does not pass a malloc that blocks" {
    exits 1 gate --baseline=system --candidate="$MOCKS/napping.so:env=MOCK_NAP_US=10000" \
        --workload=classic --live=256K --metric=time --output=r.json
    holds r.json '.comparisons[0] | .time == "own" and .interleaved_pairs == 0'
    contains "$output" "Time is own time"
}
