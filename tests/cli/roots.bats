#!/usr/bin/env bats
# shellcheck disable=SC2154,SC2016
# bats file_tags=wide
load common

HOOKS='HEAP_(ROOT|LASTING_ROOTS?|STORE)\('

# compile_for BACKEND_FOLDER SOURCE OBJECT
compile_for() {
    cc -std=c11 -D_GNU_SOURCE -w -I"$ROOT" -DHEAP_BACKEND="\"$1/backend.h\"" -c "$2" -o "$3" \
        '-DNO_HEAP_ROOT(...)=' '-DNO_HEAP_LASTING_ROOT(...)=' '-DNO_HEAP_LASTING_ROOTS(...)=' \
        '-DNO_HEAP_STORE(heap,object,place,value)=do { void *v = (value); (place) = v; } while (0)'
}

compile_all() {
    local source
    mkdir -p objects
    for source in "$ROOT"/{trees,arrays,harness/workload,harness/worker}/*.c \
        "$ROOT"/harness/base/{error,latency,record,sysfile}.c "$ROOT/$1"/*.c; do
        [[ $source == */traits.c ]] || compile_for "$1" "$source" "objects/$(basename "$source").o"
    done
}

# Each is small, since it collects so often.
trials() {
    local alloc=--alloc=worker:run=./worker:heap=4M:stress=1,5,41:nursery=0K,64K
    "$GCBENCH" "$alloc" --forks=1 --fail-fast --workload=classic,binary-trees,mutate,cache,churn,buffers,zeroed \
        --stretch-depth=5 --long-lived-depth=5 --max-depth=4 --array-size=8 --holes=0,1 --depth=6 \
        --subtrees=16 --tree-depth=3 --cycles=3 --garbage=2 --statements=4 --requests=90 --rows=3 \
        --key=identity --slots=16 --min-size=1K --max-size=2K --timeout=5s || return
    "$GCBENCH" "$alloc" --forks=1 --fail-fast --workload=serve --sessions=8 --rows=3 --rate=1000 --span=30ms --timeout=5s || return
    # Only here does a collection come between a pass and its check.
    run "$GCBENCH" soak --alloc=worker:run=./worker:stress=99 --workload=buffers --live=64K --duration=10ms
    return $((status == 3 ? 3 : 0))
}

threaded_trials() {
    "$GCBENCH" --alloc=worker:run=./worker --forks=1 --workload=handoff --producers=2 --consumers=2 \
        --threads=2 --queue-length=3 --trees=20 --tree-depth=3 --timeout=5s
}

exiting_trials() {
    "$GCBENCH" --alloc=worker:run=./worker --forks=1 --workload=thread-exit --slots=16 --generations=8 --timeout=5s
}

# mutate BACKEND_FOLDER TRIALS FILE... expects the trials to fail without any one hook.
mutate() {
    local backend=$1 trials=$2 file line count=0 survivors=
    shift 2
    compile_all "$backend"
    cc -pthread objects/*.o -o worker
    "$trials" >/dev/null
    for file in "$@"; do
        while IFS=: read -r line _; do
            sed -E "${line}s/$HOOKS/NO_&/" "$file" >mutant.c
            compile_for "$backend" mutant.c "objects/$(basename "$file").o"
            cc -pthread objects/*.o -o worker
            run "$trials"
            [[ $status -eq 3 ]] || survivors+=" ${file##*/}:$line"
            count=$((count + 1))
        done < <(grep -nE "$HOOKS" "$file")
        compile_for "$backend" "$file" "objects/$(basename "$file").o"
    done
    echo "# $count roots and barriers were deleted in turn; unnoticed:${survivors:- none}" >&3
    [[ $count -gt 0 && -z $survivors ]]
}

@test "deleting any one root or barrier of a workload fails on copying" {
    mapfile -t files < <(grep -lE "$HOOKS" "$ROOT"/{trees,arrays}/*.c | grep -v 'handoff\|thread_exit')
    mutate allocators/copying trials "${files[@]}"
}

@test "handoff and thread-exit run on a threaded moving collector, and not without each of their roots" {
    mutate tests/backends/turns exiting_trials "$ROOT/arrays/thread_exit.c"
    mutate tests/backends/turns threaded_trials "$ROOT/trees/handoff.c"
}
