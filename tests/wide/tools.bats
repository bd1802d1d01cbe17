#!/usr/bin/env bats
# shellcheck disable=SC2154,SC2016
load ../cli/common

SAMPLE=$ROOT/tests/data/result-v1.json

@test "Google Benchmark's compare.py reads the gbench export" {
    "$GCBENCH" report "$SAMPLE" --format=gbench >old.json
    jq '.cases[].forks[].iterations[].wall_ns *= 2' "$SAMPLE" >slow.json
    "$GCBENCH" report slow.json --format=gbench >new.json
    run -0 /usr/bin/python3 /usr/share/benchmark/compare.py --no-color benchmarks old.json new.json
    [[ $output =~ /bdwgc\ +\+1\.0000\  ]]
}

@test "output is the same under a German locale" {
    localedef -i de_DE -f UTF-8 "$PWD/de_DE.UTF-8"
    german=(env LOCPATH="$PWD" LC_ALL=de_DE.UTF-8)
    [[ $("${german[@]}" printf '%.1f' 1) == 1,0 ]]
    contains "$(formats)" "text classic json csv markdown html"
    for format in $(formats); do
        cmp <("$GCBENCH" report "$SAMPLE" --format="$format" --confidence=99.5) \
            <("${german[@]}" "$GCBENCH" report "$SAMPLE" --format="$format" --confidence=99.5)
    done
}

@test "a worker runs under valgrind" {
    exits 0 --alloc=jemalloc "${TINY[@]}" --forks=1 --wrapper='valgrind --tool=cachegrind --cachegrind-out-file=counts'
    grep -q tree_top_down counts
}
