#!/usr/bin/env bats
# shellcheck disable=SC2154,SC2016
load common

@test "a 2 x 2 sweep gives four cases, run in shuffled rounds" {
    exits 0 --alloc=system "${TINY[@]}" --max-depth=4,6 --threads 1,2 --forks=5 --confidence=95% --output=r.json
    holds r.json '[.cases[] | [.params["max-depth"], .threads]] == [[4,1], [4,2], [6,1], [6,2]]'
    holds r.json '[.cases[].forks[]] | (map(.order) | sort) == [range(20)] and
        all(.round == (.order / 4 | floor))'
    holds r.json '[.cases[0].forks[].order % 4] | unique | length > 1'
    # t(0.975, 4) = 2.776445105
    holds r.json 'all(.cases[]; [.forks[].iterations[0].wall_ns] as $x | ($x | add / 5) as $m |
        .summary.wall_ns | (.mean / $m - 1 | fabs) < 1e-12 and
        (.error / (2.776445105 * ($x | map(. - $m | . * .) | add / 4 / 5 | sqrt)) - 1 | fabs) < 1e-8)'
    holds r.json '[.cases[].scaling.pairs] == [null, 5, null, 5]'
    contains "$output" "max-depth=6 threads=2"
    [[ $(LC_ALL=C.UTF-8 wc -L <<<"$output") -le 80 ]]
}

@test "peaks that lie far apart are shown as their range" {
    # Its second fork, and only that, maps a page for each block.
    cat >second <<EOF
#!/bin/sh
case "\$*" in *classic*) echo >>started && [ "\$(wc -l <started)" -eq 2 ] &&
    export MALLOC_MMAP_THRESHOLD_=0 ;; esac
exec "\$@"
EOF
    chmod +x second
    run=(--alloc=system --workload=classic --live=256K --forks=3 --output=r.json)
    exits 0 "${run[@]}" --wrapper=./second
    holds r.json '.cases[0].summary.peak_rss_bytes | .max > 2 * .min'
    [[ $output =~ [0-9]-[0-9.]+\ MiB ]]
    exits 0 "${run[@]}"
    [[ ! $output =~ [0-9]-[0-9.]+\ MiB ]]
}

@test "a seed repeats the order and the jitter, which a round shares" {
    for run in 7a 7b 8a; do
        exits 0 --alloc=system,pool,bdwgc "${TINY[@]}" --forks=4 --seed=${run%?} --output=$run.json
        jq -c '[.cases[] | [.forks[] | .order, .jitter_bytes]]' $run.json >$run
    done
    cmp 7a 7b
    run ! cmp 7a 8a
    holds 7a.json '[.cases[] | [.forks[].jitter_bytes]] | unique |
        length == 1 and .[0][0] == 0 and (.[0][1:] | min) > 0'
    exits 0 --alloc=pool "${TINY[@]}" --forks=3 --no-jitter --output=r.json
    holds r.json '[.cases[].forks[].jitter_bytes] == [0, 0, 0]'
}

@test "every mode runs on bdwgc and the mallocs with 1, 2 and 8 threads" {
    for mode in ss avgt THRPT sample; do
        exits 0 --mode=$mode "${TINY[@]}" --threads=1,2,8 --forks=1 --output=$mode.json
        holds $mode.json 'all(.cases[]; .forks[0].iterations[-1].ops == .threads * 27047)'
    done
    contains "$output" "p99.99"
    contains "$output" "clock's own cost"
    holds sample.json 'all(.cases[].forks[0].iterations[]; ([.latency[].count] | add) == .ops)'
    holds sample.json 'all(.cases[].summary; .latency_p50_ns.mean <= .latency_p9999_ns.mean and
        .latency_p9999_ns.mean <= .latency_max_ns.mean)'
    holds ss.json 'all(.cases[]; (.forks[0].iterations | length) == 1 and .summary.latency_max_ns == null)'
}

@test "warm-up is recorded, and left out of the summary" {
    exits 0 --alloc=bdwgc "${TINY[@]}" --warmup=2 --iterations=3 --forks=1 --output=r.json
    holds r.json '.cases[0] | .forks[0].iterations as $i |
        ($i | map(.warmup)) == [true, true, false, false, false] and
        (.summary.wall_ns.mean / ($i[2:] | map(.wall_ns) | add / 3) - 1 | fabs) < 1e-12 and
        .summary.wall_ns.error == null and
        ([.forks[0].pause_histogram[].count] | add) == ($i[2:] | map(.collections) | add)'
}

@test "iterations by time repeat whole passes, and keep the checksum" {
    exits 0 --alloc=system,pool "${TINY[@]}" --iteration-time=20ms --warmup-time=5ms --forks=1 \
        --time-unit=us --output=r.json
    holds r.json '.mode == "avgt" and all(.cases[].forks[0].iterations[];
        .ops == .passes * 27047 and .wall_ns >= (if .warmup then 5e6 else 20e6 end))'
    contains "$output" "Score (us/op)"
    refuses "single passes" --mode=ss --iteration-time=1s
}

@test "--precision says whether it was reached, or time ran out" {
    exits 0 --alloc=pool "${TINY[@]}" --precision=90 --confidence=60 --output=r.json
    holds r.json '.stopping | .reason == "precision" and .reached <= 0.9 and .rounds >= 10'
    contains "$output" "precision of 90% was reached"
    exits 0 report r.json r.json --output=both.json
    holds both.json '.cases[1].summary.wall_ns.error == $alone[0].cases[0].summary.wall_ns.error' --slurpfile alone r.json
    exits 0 --alloc=pool "${TINY[@]}" --precision=0.001% --max-time=500ms --output=r.json
    holds r.json '.complete and .stopping.reason == "max-time" and .stopping.rounds == (.cases[0].forks | length)'
    contains "$output" "--max-time ran out"
}

@test "--dry-run prints the plan and writes nothing" {
    exits 0 --alloc=system,bdwgc --max-depth=4,6 --dry-run --output=r.json --output=r.csv
    contains "$output" "4 cases in a race"
    contains "$output" "classic max-depth=6 bdwgc"
    [[ ! -e r.json && ! -e r.csv ]]
}

@test "--cpus pins workers, under a --wrapper too, and crowding is warned of" {
    printf '#!/bin/sh\ngrep Cpus_allowed_list /proc/self/status >"$1"\nshift\nexec "$@"\n' >spy
    chmod +x spy
    cpu=$(first_cpu)
    exits 0 --alloc=system "${TINY[@]}" --forks=1 --cpus="$cpu" --threads=2 --wrapper="./spy 'the list'"
    [[ $(<"the list") == *$'\t'$cpu ]]
    contains "$stderr" "2 threads outnumber the 1 CPUs"
    exits 0 --alloc=system --workload=handoff --consumers=2 --live=256K --forks=1 --cpus="$cpu"
    contains "$stderr" "3 threads outnumber the 1 CPUs"
    exits 0 --alloc=system --workload=burst --idle=0 --live=256K --forks=1 --cpus="$cpu"
    [[ $stderr != *outnumber* ]]
}

@test "passes too short for the clock are warned of" {
    exits 0 --alloc=pool --stretch-depth=2 --long-lived-depth=2 --max-depth=2 --array-size=2 --forks=1
    contains "$stderr" "too short for the clock"
}

@test "hardware counters are numbers, or null with the reason" {
    exits 0 --alloc="system,$MOCKS/soft_counters.so" --preset=0xbench --counters --forks=1 --output=r.json
    holds r.json 'all(.cases[].forks[0]; .iterations[0].instructions > 0 or .counters_missing != null)'
    if jq -e '.cases[1].forks[0].counters_missing' r.json; then skip "perf events are not allowed"; fi
    holds r.json '.cases[1].summary | .cycles_per_op.mean / (.cpu_ns.mean / 2259903) | . > 0.5 and . < 10'
}

@test "a warning names every case that it holds for" {
    exits 0 --alloc=system,mimalloc --workload=churn --slots=16,32 --cycles=1 --forks=1
    for name in "slots=16 cycles=1 on "{system,mimalloc} "slots=32 cycles=1 on "{system,mimalloc}; do
        contains "$stderr" "$name"
    done
}

@test "sample mode sees a malloc that stalls in free" {
    exits 0 --alloc="$MOCKS/stalling.so:as=stalls,system" --mode=sample --live=128K --forks=3 --output=r.json
    holds r.json '.cases[0] | .summary.release_max_ns.min >= 20e6 and .relative.to == "system" and .relative.ratio > 3'
    holds r.json '.cases[1].forks[0].iterations[-1] | .releases > 0 and .releases <= .ops'
}

# bats test_tags=wide
@test "a worker runs under valgrind" {
    exits 0 --alloc=jemalloc "${TINY[@]}" --forks=1 --wrapper='valgrind --tool=cachegrind --cachegrind-out-file=counts'
    grep -q tree_top_down counts
}

@test "a lone collector's report opens with its longest pause and its heap" {
    exits 0 --alloc=bdwgc:heap=1M "${TINY[@]}" --iterations=5 --forks=1
    contains "$output" "Its longest pause is"
    contains "$output" "its heap ends at 1.00 MiB."
}

# bats test_tags=wide
@test "every metric that a case has can be the one judged" {
    local work name names count=0
    for work in "--live=1M --mode=sample --iteration-time=110ms" "--workload=serve --live=256K --rate=2000 --span=20ms" \
        "--workload=burst --live=256K --idle=0" "--workload=growth --live=256K" "--workload=sharing --live=64K"; do
        read -ra work <<<"$work --alloc=bdwgc:heap=4M,bdwgc:heap=5M --forks=1 --warmup=0"
        exits 0 "${work[@]}" --output=all.json
        while read -r name; do
            [[ " $names " != *" $name "* ]] || continue
            names+=" $name" count=$((count + 1))
            exits 0 "${work[@]}" --metric="$name" --output=r.json
            holds r.json '.metric == $name and all(.cases[]; .status == "ok")' --arg name "$name"
        done < <(jq -r '.cases[:2] | map(.summary | with_entries(select(.value)) | keys) | .[0] - (.[0] - .[1]) | .[]' all.json)
    done
    contains "$names " " mmu_100ms "
    ((count >= 40))
}

@test "a pass is repeated until it fills the window of a utilisation that is judged" {
    exits 0 --alloc=bdwgc "${TINY[@]}" --metric=mmu_100ms --forks=1 --output=r.json
    holds r.json '.cases[0] | .forks[0].iterations[0].wall_ns >= 100e6 and .summary.mmu_100ms.mean > 0'
}
