#!/usr/bin/env bash
# The speed targets. Every ratio comes from one interleaved run.
#   run.sh BUILD_FOLDER [SECTION...]      ROUNDS=20 by default
set -euo pipefail
export LC_ALL=C

build=$(realpath "$1")
shift
gcbench=$build/gcbench
rounds=${ROUNDS:-20}
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
mallocs=(system jemalloc mimalloc)

judge() {
    "$build/bench/judge" "$@" || touch "$scratch/missed"
}

# measure NAME STRETCH LONG_LIVED appends "nanoseconds peak-bytes" to a file.
measure() {
    local name=$1 stretch=$2 long_lived=$3 library
    case $name in
    plain-bdwgc)
        env -i "$build/bench/plain-gc" "$stretch" "$long_lived" 1000000 2 12
        ;;
    plain-*)
        library=$(<"$scratch/library-${name#plain-}")
        env -i LD_PRELOAD="$library" "$build/bench/plain-malloc" \
            "$stretch" "$long_lived" 1000000 2 12
        ;;
    *)
        "$gcbench" --alloc="$name" --forks=1 --format=json \
            --stretch-depth="$stretch" --long-lived-depth="$long_lived" \
            >"$scratch/fork.json" 2>/dev/null
        jq -r '.cases[0].forks[0] |
            "\(.iterations[0].wall_ns) \(.peak_rss_bytes)"' "$scratch/fork.json"
        ;;
    esac >>"$scratch/$name"
}

# interleave ROUNDS STRETCH LONG_LIVED NAME...
interleave() {
    local count=$1 stretch=$2 long_lived=$3 name round
    shift 3
    for name in "${mallocs[@]}"; do
        "$gcbench" --alloc="$name" --forks=1 --live=64K --format=json 2>/dev/null |
            jq -r '.cases[0].allocator.library' >"$scratch/library-$name"
    done
    for name in "$@"; do : >"$scratch/$name"; done
    for ((round = 0; round < count; round++)); do
        for name in $(shuf -e "$@"); do
            measure "$name" "$stretch" "$long_lived"
        done
    done
}

# pairs COLUMN A B
pairs() {
    paste -d' ' <(cut -d' ' -f"$1" "$scratch/$2") <(cut -d' ' -f"$1" "$scratch/$3")
}

judge_against_plain() {
    local name
    for name in "${mallocs[@]}" bdwgc; do
        pairs 1 "$name" "plain-$name" |
            judge "$name, time over plain$1" ratio x at-most 1.03
    done
}

section_modern() {
    local name
    interleave "$rounds" 19 18 {,plain-}{system,jemalloc,mimalloc,bdwgc} \
        bdwgc:batch=1 pool
    judge_against_plain ""
    pairs 1 bdwgc bdwgc:batch=1 |
        judge "bdwgc:batch=1, speed over bdwgc" ratio x at-least 1.2
    pairs 1 mimalloc pool |
        judge "pool, speed over mimalloc" ratio x at-least 2.2
    for name in "${mallocs[@]}" bdwgc; do
        pairs 2 "$name" "plain-$name" | awk '{ print ($1 - $2) / 1048576 }' |
            judge "$name, peak RSS beyond plain" mean " MiB" at-most 1
    done
}

section_large() {
    interleave $((rounds / 4 + 2)) 23 22 {,plain-}{system,jemalloc,mimalloc,bdwgc}
    judge_against_plain " (16x)"
}

# Noise can hide 3% of time, but instructions are the same on every run.
section_instructions() {
    local name plain count
    count=(valgrind --tool=cachegrind --cache-sim=no --cachegrind-out-file="$scratch/counts")
    interleave 0 0 0
    for name in "${mallocs[@]}" bdwgc; do
        "$gcbench" --alloc="$name" --forks=1 --wrapper="${count[*]}" >/dev/null 2>&1
        grep summary: "$scratch/counts" >"$scratch/harness"
        plain=(env LD_PRELOAD="$(cat "$scratch/library-$name" 2>/dev/null || true)"
            "${count[@]}" "$build/bench/plain-$([[ $name == bdwgc ]] && echo gc || echo malloc)")
        "${plain[@]}" 19 18 1000000 2 12 >/dev/null 2>&1
        # Twice, since the judge wants a spread, and this one is nil.
        grep summary: "$scratch/counts" | paste "$scratch/harness" - |
            awk '{ print $2, $4; print $2, $4 }' |
            judge "$name, instructions over plain" ratio x at-most 1.03
    done
}

# The whole run over its forks, with next to no workload: all is overhead.
section_fork() {
    local round
    for ((round = 0; round < rounds; round++)); do
        "$gcbench" --alloc=system,jemalloc,mimalloc,bdwgc --forks=10 \
            --stretch-depth=2 --long-lived-depth=2 --max-depth=2 --array-size=2 \
            --format=json 2>/dev/null | jq '.elapsed_ns / 40 / 1e6'
    done | judge "cost of a fork" mean " ms" at-most 5
}

# A share above a half calls for a look at the profile; it is no failure.
section_workloads() {
    "$gcbench" --workload=all --alloc=system,pool --forks="$rounds" --confidence=95 \
        --format=json 2>/dev/null | jq -r '.cases[] | select(.allocator.name == "pool") |
        [.workload, .relative.ratio, .relative.low, .relative.high] | @tsv' |
        awk '{ printf "%-38s %7.2fx (%.2f to %.2f)\n", $1 ", pool over system", $2, $3, $4 }'
}

# scheduling_percent GATE_OPTION... times the scheduler between real forks.
scheduling_percent() {
    local round
    for round in 1 2 3; do
        "$gcbench" gate --baseline=system --candidate=system --report-only --seed="$round" \
            --format=json "$@" 2>/dev/null | jq '100 * .scheduling_ns / .elapsed_ns'
    done
}

section_gate() {
    "$build/bench/savings" || touch "$scratch/missed"
    scheduling_percent --workload=classic --max-rounds=8 |
        judge "scheduling, forks of modern" mean % at-most 0.001
    scheduling_percent --max-rounds=8 |
        judge "scheduling, the small suite" mean % at-most 0.02
}

# seconds COMMAND... prints how long it took.
seconds() {
    local start=$EPOCHREALTIME
    "$@" >/dev/null 2>&1 || true
    awk "BEGIN { print $EPOCHREALTIME - $start }"
}

section_report() {
    local forks round
    "$gcbench" --alloc=system,jemalloc,mimalloc,bdwgc --forks=2 --output="$scratch/seed.json" >/dev/null 2>&1
    for forks in 1000 10000; do
        jq -c --argjson n $((forks / 4)) \
            '.cases[].forks |= [.[0], .[1] + (range(1; $n) | {round: .})]' \
            "$scratch/seed.json" >"$scratch/$forks.json"
    done
    for ((round = 0; round < 5; round++)); do
        echo "$(seconds "$gcbench" report "$scratch/10000.json")" \
            "$(seconds "$gcbench" report "$scratch/1000.json")"
    done >"$scratch/times"
    judge "report of 10,000 forks" mean " s" at-most 2 <"$scratch/times"
    judge "report, 10,000 over 1,000 forks" ratio x at-most 12 <"$scratch/times"
}

section_exec() {
    local round runs=200
    for ((round = 0; round < 5; round++)); do
        echo "$(seconds "$gcbench" exec --alloc=system --forks=$runs -- /bin/true)" \
            "$(seconds hyperfine --shell=none --runs=$runs /bin/true)"
    done | awk -v runs=$runs '{ print ($1 - $2) * 1000 / runs }' |
        judge "exec, each run beyond hyperfine" mean " ms" at-most 2
}

section_replay() {
    local events round
    for events in 500000 5000000; do
        awk -v n=$events 'BEGIN { for (i = 1; i <= n / 2; i++) {
            printf "1: malloc 0x%x %d\n", 1 + i % 20000, i % 300
            if (i > 10000) printf "1: free 0x%x\n", 1 + (i - 10000) % 20000 } }' >"$scratch/$events.txt"
    done
    for ((round = 0; round < 5; round++)); do
        for events in 5000000 500000; do
            seconds "$gcbench" --trace="$scratch/$events.txt" --alloc=system --forks=1
        done | xargs
    done | judge "replay, a trace 10 times as long" ratio x at-most 12
}

here=$(dirname "$0")
# shellcheck source=tests/bench/answers.bash
source "$here/answers.bash"
# shellcheck source=tests/bench/defaults.bash
source "$here/defaults.bash"
# shellcheck source=tests/bench/remedies.bash
source "$here/remedies.bash"
# shellcheck source=tests/bench/programs.bash
source "$here/programs.bash"
# shellcheck source=tests/bench/collectors.bash
source "$here/collectors.bash"

sections=("$@")
if [[ $# -eq 0 ]]; then
    mapfile -t sections < <(sed -n 's/^section_\(.*\)() {$/\1/p' "$0" "$here"/*.bash)
fi
for section in "${sections[@]}"; do
    "section_$section"
done
[[ ! -e $scratch/missed ]]
