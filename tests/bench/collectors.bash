# shellcheck shell=bash
# The copying collector, the Java worker, the counting of a program's collections, and the pacing of requests. These are sections of run.sh.
# shellcheck disable=SC2154 # run.sh sets gcbench, here, rounds and scratch.

section_copying() {
    "$gcbench" --alloc=copying:heap=72M,bdwgc:heap=72M,mimalloc --forks="$rounds" --format=json 2>/dev/null |
        jq -r '[.cases[].forks | map(.iterations[0].wall_ns)] | transpose[] | @tsv' >"$scratch/times"
    cut -f 1,2 "$scratch/times" | awk '{ print $2, $1 }' | judge "copying, speed over bdwgc" ratio x at-least 1.5
    cut -f 1,3 "$scratch/times" | awk '{ print $2, $1 }' | judge "copying, speed over mimalloc" ratio x at-least 1
}

section_java() {
    local round way
    javac -d "$scratch/classes" "$here/Plain.java"
    rm -f "$scratch"/{plain,worker}
    for ((round = 0; round < rounds; round++)); do
        for way in $(shuf -e plain worker); do
            case $way in
            plain) java -XX:+UseSerialGC -Xms96m -Xmx96m -cp "$scratch/classes" Plain ;;
            worker)
                "$gcbench" --alloc=jvm:gc=serial:heap=96M --forks=1 --iterations=3 --format=json 2>/dev/null |
                    jq '.cases[0].summary.wall_ns.mean'
                ;;
            esac >>"$scratch/$way"
        done
    done
    pairs 1 worker plain | judge "the Java worker, time over plain" ratio x at-most 1.03
}

# For libgc, the witness is taken out of one side, and the two take turns. Left to grow its heap, Guile
# collects twice as often in some runs as in others.
section_counting() {
    local round script='(do ((i 0 (+ i 1))) ((= i 300)) (iota 50000))' java=(java -XX:+UseSerialGC -Xms32m -Xmx32m -cp "$scratch/classes" Heap 8)
    "$gcbench" exec --interleave --format=json --command="env GC_INITIAL_HEAP_SIZE=8M guile -c '$script'" \
        --command="env -u LD_PRELOAD GC_INITIAL_HEAP_SIZE=8M guile -c '$script'" 2>/dev/null |
        jq -r '.cases[0].interleavings[] | select(.is_check | not).runs[] | "\(.cpu_ns) \(.rival_cpu_ns)"' |
        judge "guile, time when counted over bare" ratio x at-most 1.02
    javac -d "$scratch/classes" "$here/../programs/Heap.java"
    for ((round = 0; round < 2 * rounds; round++)); do
        "$gcbench" exec --alloc=jvm --forks=1 --format=json -- "${java[@]}" 2>/dev/null | jq -j '.cases[0].summary.wall_ns.mean / 1e9, " "'
        seconds "${java[@]}"
    done | judge "java, time when counted over bare" ratio x at-most 1.02
}

# With next to no work in a request, its median time is that of pacing and timing it.
section_pacing() {
    local alloc
    for alloc in pool jvm:gc=serial; do
        "$gcbench" --workload=serve --sessions=16 --rows=0 --span=500ms --alloc=$alloc --forks=5 --format=json 2>/dev/null |
            jq '.cases[0].forks[].iterations[-1].requests | (map(.count) | add) as $all |
                first(foreach .[] as $bucket (0; . + $bucket.count; select(2 * . >= $all) | $bucket.value_ns / 1000))' |
            judge "pacing and timing a request, on $alloc" mean " us" at-most 2
    done
}
