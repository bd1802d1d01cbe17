#!/usr/bin/env bats
# shellcheck disable=SC2154,SC2016
load common

# It claims more requests, and a longer wait, on mimalloc than elsewhere, with a little noise.
JOB=(sh -c 'case $LD_PRELOAD in *mimalloc*) n=3;; *) n=2;; esac
    printf "rate: 5 req/s\rrate: $n,00$(($$ % 10)).5 req/s\n"; echo "p99 = 0.$n ms" >&2')
SCORES=('--score=rps:higher:rate: ([0-9,.]+) req' '--score=p99:Lower:p99\s=\s(\d+\.\d+) ms')

@test "the first score ranks, by the last match, and every format has the scores" {
    exits 0 exec --alloc=system,mimalloc "${SCORES[@]}" --iterations=2 --output=r.json -- "${JOB[@]}"
    [[ ${lines[0]} == *"Use mimalloc: "* && ${lines[*]:0:2} =~ "it is 1."(5|49).*"times as good in rps" ]]
    holds r.json '.answers[0].leaders == ["mimalloc"] and (.cases[0].relative.ratio - 1.5 | fabs) < 0.01'
    holds r.json '.cases[0] | all(.forks[].scores; .rps >= 2000.5 and .rps <= 2009.5 and .p99 == 0.2) and .summary.rps.n >= 3'
    for format in $(formats); do
        exits 0 report r.json --format="$format"
        [[ $output == *rps* && $output == *p99* ]]
    done
}

@test "gate, compare and tune judge a score by its direction" {
    local sides=(--baseline=system --candidate=mimalloc "${SCORES[@]}")
    exits 0 gate "${sides[@]}" --metric=rps -- "${JOB[@]}"
    exits 1 gate "${sides[@]}" --metric=p99 --output=r.json -- "${JOB[@]}"
    holds r.json '.comparisons | map([.metric, (.ratio * 10 | round)]) == [["p99", 15]]'
    exits 1 gate --baseline=mimalloc --candidate=system "${SCORES[@]}" --output=r.json -- "${JOB[@]}"
    holds r.json '.comparisons[] | select(.metric == "rps").verdict == "regression"'

    exits 0 exec --alloc=mimalloc:as=a "${SCORES[@]}" --output=old.json -- "${JOB[@]}"
    exits 0 exec --alloc=system:as=a "${SCORES[@]}" --output=new.json -- "${JOB[@]}"
    exits 1 compare old.json new.json --metric=rps
    exits 0 compare old.json new.json --metric=p99

    exits 0 tune --alloc=system,mimalloc "${SCORES[@]}" --memory-limit=64M --output=r.json -- "${JOB[@]}"
    holds r.json '.recommendation.spec | startswith("mimalloc")'
}

@test "a score far from the end of a long output is found" {
    exits 0 exec --alloc=system --forks=1 '--score=n:lower:^first\n *([0-9]+)$' --output=r.json -- sh -c 'echo first; echo " 42"; seq 600000'
    holds r.json '.cases[0].forks[0].scores.n == 42'
}

@test "a bad pattern is refused before anything runs" {
    while IFS='|' read -r score message; do
        refuses "$message" exec --score="$score" -- touch ran
    done <<'END'
rps:higher:([0-9|the pattern is not valid
rps:higher:[0-9]+|has no group
rps:higher:.*?([0-9]+)|have no '*?'
rps:more:([0-9]+)|not one of lower, higher
([0-9]+)|expected NAME:higher:REGEX
time:lower:([0-9]+)|is taken
END
    [[ ! -e ran ]]
}

@test "a score that is missing, or would be misread, fails the case with its cause" {
    while IFS='|' read -r printed pattern message; do
        exits 3 exec --alloc=system --score="n:lower:$pattern" -- echo "$printed"
        contains "$output" "$message"
    done <<'END'
nothing here|took ([0-9]+)|no score n: nothing matched took ([0-9]+); its output ends: nothing here
took 123.45 s|.*([0-9.]+) s|only part of a number
took 1m2s|took ([0-9.]+)|more of the same figure
took 1:02|took ([0-9.]+)|more of the same figure
took 1,9 s|took ([0-9.]+)|more of the same figure
took 1,5 s|took ([0-9,]+) s|no number
took 0 s|took ([0-9]+) s|it is 0
END
}

@test "units of time and size are converted, and other units must not differ between forks" {
    local job=(sh -c 'case $LD_PRELOAD in *mimalloc*) echo "$0";; *) echo "$1";; esac')
    for pattern in 'rate ([0-9.]+)' 'rate ([0-9.]+)[^.0-9]*$'; do
        for pair in '512 KB/s|1.0 MB/s' '600µs|1.2ms' '0.5 seconds|1000 msec'; do
            exits 0 exec --alloc=system,mimalloc --forks=1 --score="n:higher:$pattern" --output=r.json -- \
                "${job[@]}" "rate ${pair%|*}" "rate ${pair#*|}"
            holds r.json '.cases[1].relative.ratio - 2 | fabs < 1e-9'
        done
        for pair in '990 KB/s|1.1 MB' '999 ms|1.2 MB' '998|1.2k' '998k|1.2M'; do
            exits 3 exec --alloc=system,mimalloc --forks=1 --score="n:higher:$pattern" -- "${job[@]}" "rate ${pair%|*}" "rate ${pair#*|}"
            contains "$output" "so they cannot be compared"
        done
    done
    exits 0 exec --alloc=system,mimalloc --forks=1 --score='n:lower:took ([0-9]+)' -- "${job[@]}" 'took 1 second, 5' 'took 2 seconds (7)'
}

@test "a score may be named like an export's own field" {
    for name in latency real_time status wall-ns; do
        exits 0 exec --alloc=system --forks=1 --score="$name:lower:x ([0-9]+)" --output=r.json --output=r.csv -- echo x 7
        [[ -z $(head -1 r.csv | tr , '\n' | sort | uniq -d) ]]
        "$GCBENCH" report r.json --format=bencher | jq -e '.[] | .latency.value > 7 and .["wall-ns"].value > 7 and any(.[]; .value == 7)'
        "$GCBENCH" report r.json --format=gbench | jq -e '.benchmarks[0] | .real_time > 7 and any(.[]; . == 7)'
    done
}
