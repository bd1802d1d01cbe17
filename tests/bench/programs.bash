# shellcheck shell=bash
# What watching a user's program costs. These are sections of run.sh.
# shellcheck disable=SC2154,SC2016 # run.sh sets gcbench, rounds and scratch.

# Real programs that allocate heavily.
perl_job=(perl -e 'for (1 .. 6) { my %h; $h{"key$_"} = [$_, "value $_"] for 1 .. 150000 }')
sqlite_job=(sqlite3 :memory: "create table t as select value a, hex(randomblob(20)) b from generate_series(1, 200000);
    select count(*) from (select group_concat(upper(b) || lower(b)) from t group by a % 5000)")

# cost_of_watching NAME COMMAND... times each way of running it, in shuffled rounds.
cost_of_watching() {
    local name=$1 round way
    shift
    rm -f "$scratch"/{bare,soak,record,heaptrack}
    for ((round = 0; round < rounds; round++)); do
        for way in $(shuf -e bare soak record heaptrack); do
            case $way in
            bare) seconds "$@" ;;
            soak) seconds "$gcbench" soak --alloc=system -- "$@" ;;
            record) seconds "$gcbench" record --output="$scratch/trace" -- "$@" ;;
            heaptrack) seconds heaptrack --output "$scratch/profile" "$@" ;;
            esac >>"$scratch/$way"
        done
    done
    pairs 1 soak bare | judge "$name, soak over bare" ratio x at-most 1.3
    pairs 1 soak heaptrack | judge "$name, soak over heaptrack" ratio x at-most 1
    pairs 1 record heaptrack | judge "$name, record over heaptrack" ratio x at-most 1
}

section_watching() {
    cost_of_watching perl "${perl_job[@]}"
    cost_of_watching sqlite3 "${sqlite_job[@]}"
}

# reading MIB prints the time of one reading, the tracker's memory, and the program's.
reading() {
    (cd "$scratch" && "$build/bench/reading" "$build/libexec/tracker.so" "$build/programs/layout" sparse "$1")
}

section_reading() {
    local round
    for round in 1 2 3; do
        echo "$(reading 4096) $(reading 410)"
    done >"$scratch/readings"
    awk '{ print $1 / 1e6 }' "$scratch/readings" | judge "a reading of 4 GiB" mean " ms" at-most 1000
    cut -d' ' -f1,4 "$scratch/readings" | judge "a reading, 10 times the heap" ratio x at-most 12
    awk '{ print 100 * $2 / $3 }' "$scratch/readings" | judge "the tracker's memory, at 4 GiB" mean % at-most 1
}

section_steady() {
    local trial modes=(steady cache threads) allocators=(system jemalloc)
    for ((trial = 0; trial < 3 * trials; trial++)); do
        { "$gcbench" soak --alloc="${allocators[trial % 2]}" --duration=4s --format=json -- \
            "$build/programs/grower" "${modes[trial % 3]}" 2>/dev/null || true; } | jq '.cases[0].diagnosis.verdict == "program-leak"'
    done | tally "steady programs called leaks" at-most $((trials / 10))
}

# peak_kib COMMAND... prints the peak RSS of the largest process that it ran.
peak_kib() {
    /usr/bin/time --format=%M --output="$scratch/peak" "$@" >/dev/null 2>&1 || true
    tail -1 "$scratch/peak"
}

# Twice each, since the judge wants a spread.
section_bounded() {
    local program=("$build/programs/grower" thread) steady=("$build/programs/grower" steady) round
    for round in 1 2; do
        echo "$(peak_kib "$gcbench" soak --alloc=system --duration=12s -- "${steady[@]}")" \
            "$(peak_kib "$gcbench" soak --alloc=system --duration=2s -- "${steady[@]}")"
    done | judge "soak's memory, 6 times as long" ratio x at-most 1.1
    for round in 1 2; do
        echo "$(peak_kib "$gcbench" record --output=/dev/null --timeout=6s -- "${program[@]}")" \
            "$(peak_kib "$gcbench" record --output=/dev/null --timeout=1s -- "${program[@]}")"
    done | judge "record's memory, 6 times as long" ratio x at-most 1.1
}
