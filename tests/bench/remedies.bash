# shellcheck shell=bash
# How near the remedy of gcbench memory comes to the best of a full grid. This is a section of run.sh.
# shellcheck disable=SC2154,SC2016 # run.sh and the other files set what is not set here.

# Every combination of the settings that act on memory, in allocators/malloc/traits.c.
memory_grid=(
    system{,:mmap_threshold=16K,:mmap_threshold=64K}{,:arena_max=1}{,:trim_threshold=128K}{,:tcache_count=0:mxfast=0}
    jemalloc{,:dirty_decay_ms=200:background_thread=true,:dirty_decay_ms=0}{,:narenas=1}{,:tcache=false}
    mimalloc{,:decommit_delay=0}{,:segment_decommit_delay=0}{,:abandoned_page_decommit=1}
    tcmalloc{,:aggressive_decommit=1}{,:release_rate=10}{,:max_total_thread_cache_bytes=1M}
    scudo{,:release_to_os_interval_ms=0,:release_to_os_interval_ms=100}
    tbb
)

thinning='for i = 1, 400000 do redis.call("set", i, string.rep("x", 200)) end for i = 1, 400000 do if i % 10 > 0 then redis.call("del", i) end end'

# on_subject NAME GCBENCH_ARGUMENT... runs gcbench on one of the programs that drop most of their data.
on_subject() {
    local run=("$gcbench" "${@:2}" --format=json)
    case $1 in
    redis) "${run[@]}" --load="redis-cli -p @PORT@ eval '$thinning' 0" "${redis[@]}" ;;
    python) "${run[@]}" -- /usr/bin/python3 "$(realpath "$here/dropping.py")" ;;
    node) "${run[@]}" --load='ab -q -n 2000 -c 4 http://127.0.0.1:@PORT@/' -- node --expose-gc "$(realpath "$here/uploads.js")" @PORT@ ;;
    idle) "${run[@]}" -- sh -c 'cd @DIR@; "$0" dropped 128 & sleep 1; grep VmRSS /proc/$!/status; kill $!' "$build/programs/layout" ;;
    esac 2>/dev/null || true
}

# kept_bytes NAME SPEC is the RSS at the end. The two that are not servers print their own.
kept_bytes() {
    local score=('--score=kib:lower:VmRSS:\s*(\d+)')
    if [[ $1 == redis ]]; then score=(); fi
    on_subject "$1" exec --alloc="$2" --forks=1 "${score[@]}" |
        jq '.cases[0] | .summary.kept_rss_bytes.mean // (.forks[0].scores.kib // 1e12) * 1024 | floor'
}

# least_bytes NAME TODAY goes up the grid from its least RSS, to the first SPEC that is not shown to be 5% slower.
least_bytes() {
    local spec bytes
    for spec in "${memory_grid[@]}"; do
        echo "$(kept_bytes "$1" "$spec") $spec"
    done | sort -n >"$scratch/grid"
    while read -r bytes spec; do
        if on_subject "$1" gate --baseline="$2" --candidate="$spec" --metric=time --max-time=30s </dev/null |
            jq -e '.verdict == "pass" or (.verdict == "inconclusive" and .comparisons[0].ratio <= 1.05)' >/dev/null; then
            echo "$1: the least is $bytes bytes, with $spec" >&2
            echo "$bytes"
            return
        fi
    done <"$scratch/grid"
}

section_remedies() {
    local trial name spec bytes names=(python redis idle)
    local -A today=([python]=system [redis]=jemalloc [idle]=system) least=()
    for name in "${names[@]}"; do
        least[$name]=$(least_bytes "$name" "${today[$name]}")
    done
    for ((trial = 0; trial < trials; trial++)); do
        name=${names[trial % 3]}
        spec=$(on_subject "$name" memory --seed=$trial | jq -r --arg today "${today[$name]}" '.remedy.spec // $today')
        bytes=$(kept_bytes "$name" "$spec")
        echo "$name: $bytes bytes, with $spec" >&2
        jq -n "$bytes <= 1.1 * ${least[$name]}"
    done | tally "remedies within 10% of the least" at-least $((trials * 9 / 10))
}

# cure_figures NAME
cure_figures() {
    on_subject "$1" memory | jq -c '{seconds: (.elapsed_ns / 1e9 | round)} + (.remedy // {} | {spec, environment, typical_rss_bytes})'
}

# The two are run side by side, and both are shown.
section_cures() {
    local name
    for name in python redis idle node; do
        echo "[\"$name\", $(cure_figures $name), $(gcbench=${PREVIOUS:-$gcbench} cure_figures $name)]"
    done | tee >(cat >&2) | jq '.[1].spec != null and .[1].seconds <= .[2].seconds / 2' |
        tally "remedies found in half the time of PREVIOUS" at-least 4
}
