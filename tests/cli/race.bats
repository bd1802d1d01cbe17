#!/usr/bin/env bats
# shellcheck disable=SC2154,SC2016
load common

@test "a race drops a clear loser, and its short report opens with the answer" {
    exits 0 --alloc="system,$MOCKS/padded.so:env=MOCK_PADDING=20000:as=slow,pool" --live=256K --output=r.json
    [[ ${lines[0]} == "system is fastest: against slow, it takes "* && ${#lines[@]} -le 20 ]]
    [[ $(grep -c fastest <<<"$output") -eq 2 && $output != *"in use today"* ]] # Once more in the table.
    contains "$output" "Memory: system peaks at"
    contains "$output" "Time is own time"
    [[ $output != *"Cost of one pass"* && $(tail -4 <<<"$output") == *Versions:*Machine:* ]]
    holds r.json '.answers == [{metric: "time", recommended: "system", benchmark: "classic live=256K", verdict: "fastest",
        leaders: ["system"], within: null, time: "own"}]'
    holds r.json '.confidence == 0.95 and .complete and (.cases[2].forks | length) == 3 and
        (.cases[1] | .relative.low > 1 and (.forks | length | 2 <= . and . <= 10))'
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
    contains "${lines[0]}" "is likely fastest, but that is not proved"
    exits 0 --alloc=jemalloc,mimalloc --workload=churn,cache --live=64K --forks=1
    contains "$output" "is likely fastest, but that is not proved: there were too few rounds"
}

# headline TIMES_MS... prints the report of a program whose mallocs took those
# times in each round. The first malloc is the one in use.
headline() {
    [[ -e base.json ]] || "$GCBENCH" exec --alloc=system,system:top_pad=1M:as=b,system:top_pad=2M:as=c \
        --forks=6 --confidence=95 --output=base.json -- perl -e 'my @a = map { [$_] } 1 .. 1e4' >/dev/null
    jq --args '.elapsed_ns = 1e9 * ($ENV.SECONDS_RUN // "20" | tonumber) | .warnings = [] |
        reduce range(3) as $case (.; ($ARGS.positional[$case] | split(",") | map(tonumber)) as $ms |
        .cases[$case] |= (.schedule = "race" | .forks[] |=
            (.peak_rss_bytes = ($ms[2] // 10) * 1048576 | .round as $round |
             .iterations[] |= (.wall_ns = $ms[$round % 2] * 1e6 | .waiting_ns = 0))))' "$@" <base.json >r.json
    "$GCBENCH" report r.json --output=again.json | tr -s ' \n' ' '
}

@test "the first sentence gives advice only on evidence" {
    [[ $(headline 100,102 150,151 200,201) == "Stay with system, which is in use today: the next, b, takes 1.49 ("* ]]
    [[ $(headline 200,204 100,101 150,151) == "Use b: against system, which is in use today, it takes 50% less time ("* ]]
    [[ $(headline 100,102 102,99 200,201) == "Stay with system, which is in use today: b and system are within 5."[5-9]"% of each other, and c takes "[12].[09]* ]]
    [[ $(headline 200,204 100,102 102,99) == "Use c: against system"*"c and b are within "* ]]
    [[ $(headline 120,320 100,101 500,501) == "b is likely fastest, but that is not proved: b and system may differ by up to a factor of "* ]]
    [[ $(headline 120,320 100,101 500,501) == *". So far system takes 1.9 times as long, and c takes "* ]]
    holds again.json '.answers[0] | .recommended == null and .verdict == "undecided"'
}

@test "memory breaks a tie only between those shown to be close" {
    [[ $(headline 100,102 102,99,5 200,201) == "Use b: against system, which is in use today, it takes much the same time ("*" and 50% less memory"* ]]
    [[ $(headline 100,101 120,320,5 500,501) == "system is likely fastest"* ]]
    [[ $(headline 103,104,5 100,101,10 104.5,101,8) == "Use b: against system, which is in use today, it takes 3% less time"* ]]
    [[ $(headline 100,101 70,150,5 500,501) == "system is likely fastest"* ]]
}

@test "a row's interval is never edited, and a longer run is offered only if it is short" {
    [[ $(headline 100,101 95,115 103,105) == *"This should settle it"* ]]
    holds again.json '.cases | all(.[1, 2].relative; .tied == (.low <= 1) and (.high * .low / .ratio / .ratio - 1 | fabs) < 1e-9)'
    [[ $(SECONDS_RUN=400 headline 100,101 95,115 103,105) != *"settle it"* ]]
}

@test "a race's dots are of the clock that it judged" {
    headline 100,102 150,151 200,201 >/dev/null
    jq '.cases[].forks[].iterations[] |= (.waiting_ns = 2 * .wall_ns | .wall_ns *= 3)' r.json >busy.json
    exits 0 report r.json --output=quiet.svg
    exits 0 report busy.json --output=busy.svg
    cmp quiet.svg busy.svg
}

@test "a suite opens with its ranking, and with where a contender is far behind" {
    exits 0 --alloc="system,$MOCKS/padded.so:env=MOCK_PADDING=20000:as=slow" --workload=classic,churn --live=64K --max-time=5s
    [[ $(tr -s ' \n' ' ' <<<"$output") == "Over the suite, system is fastest; slow takes "*". Far behind the best: slow on classic ("* ]]
    [[ $output != *"Geometric mean"* ]]
}

@test "the line that the headline gives puts the winner into a program" {
    exits 0 exec --alloc=system,jemalloc:narenas=3 --score='n:higher:n=([0-9]+)' --forks=2 -- sh -c 'echo n=1${MALLOC_CONF:+0}'
    [[ ${lines[*]:0:3} == *"Use jemalloc:narenas=3: against system, which is in use today, it is 10.0 "* ]]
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
