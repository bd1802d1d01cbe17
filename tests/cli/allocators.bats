#!/usr/bin/env bats
# shellcheck disable=SC2154,SC2016
load common

@test "each real allocator is proved, with its path and version" {
    exits 0 --alloc=Malloc,BOEHM,jemalloc --alloc mimalloc "${TINY[@]}" --forks=1 --output=r.json
    holds r.json '[.cases[].allocator | .library | capture("/lib(?<n>[a-z]+)[^/]*$").n] ==
        ["c", "gc", "jemalloc", "mimalloc"]'
    holds r.json 'all(.cases[].allocator.version; test("^[0-9]+\\.[0-9.]+$"))'
}

@test "list shows what was found, and the package for what was not" {
    exits 0 list
    contains "$output" "libjemalloc.so"
    contains "$output" "--max-depth=N"
    mkdir -p copy/libexec
    cp "$GCBENCH" copy/
    cp "$BUILD/libexec/worker-pool" copy/libexec/
    GCBENCH=copy/gcbench exits 0 list
    # jemalloc is installed. It is the worker that is missing.
    contains "$output" "jemalloc its worker,"
    [[ $output != *libjemalloc2* ]]
    contains "$output" "is missing; install libgc-dev"
    # This worker cannot load any library, as if none were installed.
    printf '#!/bin/sh\nunset LD_PRELOAD\nexec "%s" "$@"\n' "$BUILD/libexec/worker-malloc" >copy/libexec/worker-malloc
    chmod +x copy/libexec/worker-malloc
    GCBENCH=copy/gcbench exits 0 list
    contains "$output" "jemalloc not found; install the package libjemalloc2"
}

@test "a library that cannot serve is refused" {
    echo "not a library" >text.so
    head -c 18 "$MOCKS/crashing.so" >foreign.so
    printf '\x28\x00' >>foreign.so
    tail -c +21 "$MOCKS/crashing.so" >>foreign.so
    refuses "No such file" --alloc=./missing.so
    refuses "not a shared library" --alloc=text.so
    refuses "not a file" --alloc=/tmp/
    refuses "architecture" --alloc=./foreign.so
    refuses "does not define malloc" --alloc="$MOCKS/without_malloc.so"
    refuses "does not define GC_malloc" --alloc="bdwgc:lib=$MOCKS/crashing.so"
    refuses "is mimalloc, not jemalloc" --alloc="jemalloc:prefix=mi_:lib=$MOCKS/prefixed.so"
    refuses "is a worker for pool" --alloc="system:worker=$BUILD/libexec/worker-pool"
    refuses "did not start" --alloc=system:worker=/bin/false
}

@test "an unknown setting is refused, whichever way the library ignores it" {
    refuses "unknown setting 'heep'" --alloc=bdwgc:heep=2M
    refuses "unknown setting 'arenamax'" --alloc=system:arenamax=2
    refuses "dirty_decay" --alloc=jemalloc:dirty_decay=0
    refuses "narenas" --alloc=jemalloc:narenas=many
    refuses "unknown setting 'nonsense'" --alloc=mimalloc:nonsense=1
    refuses "invalid value" --alloc=mimalloc:show_errors=perhaps
    refuses "unknown setting" --alloc="$MOCKS/crashing.so:speed=1"
    refuses "out of range" --alloc=system:arena_max=0
    refuses "incremental=1" --alloc=bdwgc:pause-target=5ms
    refuses "env=MALLOC_CONF" --alloc='jemalloc:narenas=1:env=MALLOC_CONF=tcache\:false'
}

@test "Scudo's settings are checked by Scudo" {
    "$GCBENCH" --alloc=scudo --dry-run || skip "Scudo is not installed"
    refuses "unrecognized" --alloc=scudo:release_to_os_interval_ms=0:nonsense=1
    refuses "Scudo" --alloc=scudo:release_to_os_interval_ms=soon
    exits 0 --alloc=scudo:release_to_os_interval_ms=0:zero_contents=true "${TINY[@]}" --forks=1
}

@test "settings are recorded, and read back from the library" {
    exits 0 "${TINY[@]}" --forks=1 --output=r.json \
        --alloc=jemalloc:Dirty_Decay_MS=0:tcache=false:narenas=3,mimalloc:show_errors=1 \
        --alloc=bdwgc:markers=2:interior_pointers=no:free-space-divisor=5:incremental=on:pause-target=1.5ms
    holds r.json '.cases[0].allocator.effective ==
        {"dirty_decay_ms": "0", "tcache": "false", "narenas": "3"}'
    holds r.json '.cases[1].allocator | .settings == .effective'
    holds r.json '.cases[2].allocator.effective == {"markers": "2",
        "incremental": "1", "interior-pointers": "0", "free-space-divisor": "5"}'
}

@test "bdwgc's heap keys size its heap, and batching changes no data" {
    exits 0 --preset=0xbench --forks=1 --output=r.json \
        --alloc=bdwgc,bdwgc:heap=16MB,bdwgc:heap=4x,bdwgc:initial-heap=32m,bdwgc:batch=1:max-heap=6M
    holds r.json '[.cases[].forks[0].heap_bytes] | .[1] == 16777216 and
        (.[2] / 3145704 - 4 | fabs) < 0.01 and .[3] == 33554432 and .[4] <= 6291456'
    holds r.json '[.cases[].summary.collections.mean] | .[3] < .[1] and .[1] < .[0]'
    holds r.json '[.cases[].forks[0].checksum] | unique | length == 1'
}

@test "a library with only prefixed names is called through them" {
    exits 3 "${TINY[@]}" --forks=1 --output=r.json \
        --alloc="mimalloc:lib=$MOCKS/prefixed.so,$MOCKS/prefixed.so:prefix=own_" \
        --alloc="$MOCKS/prefixed.so:env=MOCK_EXHAUSTED=1"
    holds r.json '[.cases[].status] == ["ok", "ok", "oom"]'
    holds r.json '.cases[0].allocator.version == "3.4.1"'
}

@test "a path may hold spaces, commas and colons" {
    mkdir "my libs" "a,b:c"
    cp "$MOCKS/exhausted.so" "my libs/lib.so"
    cp "$MOCKS/auditing.so" "a,b:c/my lib.so"
    exits 3 --alloc='my libs/lib.so,a\,b\:c/my lib.so' "${TINY[@]}" --forks=1 --output=r.json
    holds r.json '[.cases[] | .status, (.allocator.library | ltrimstr($here))] ==
        ["oom", "/my libs/lib.so", "ok", "/a,b:c/my lib.so"]' --arg here "$(pwd -P)"
}

@test "inherited allocator variables change nothing, and the warning names the SPEC" {
    exits 0 --alloc=system,bdwgc --preset=0xbench --forks=1 --output=clean.json
    GC_DONT_GC=1 MALLOC_CONF=a:b LD_PRELOAD=$MOCKS/without_malloc.so \
        exits 0 --alloc=system,bdwgc --preset=0xbench --forks=1 --wrapper=env --output=r.json
    contains "$stderr" "bdwgc:env=GC_DONT_GC=1"
    contains "$stderr" 'jemalloc:env=MALLOC_CONF=a\:b'
    holds r.json '.cases[1].summary.collections.mean / $clean[0].cases[1].summary.collections.mean - 1 |
        fabs < 0.15' --slurpfile clean clean.json
    exits 0 --alloc=bdwgc:env=GC_DONT_GC=1 --preset=0xbench --forks=1 --output=r.json
    holds r.json '.cases[0] | .summary.collections.mean == 0 and
        .allocator.settings.env == ["GC_DONT_GC=1"]'
}

@test "an inherited LD_PRELOAD does not serve the system case" {
    if ldd "$GCBENCH" | grep -q libasan; then skip "a driver with ASan cannot run on another malloc"; fi
    LD_PRELOAD=libjemalloc.so.2 exits 0 --alloc=system "${TINY[@]}" --forks=1 --output=r.json
    holds r.json '.cases[0].allocator.library | test("/libc\\.so")'
}

@test "a variable that the library would ignore is refused, as its key would be" {
    refuses "rejects a setting" --alloc='jemalloc:env=MALLOC_CONF=dirty_decay\:0'
    refuses "did you mean MALLOC_CONF?" --alloc='jemalloc:env=MALLOC_CONFG=narenas\:1'
    refuses "did you mean MALLOC_MMAP_THRESHOLD_?" --alloc=system:env=MALLOC_MMAP_THRESHOLD=4096
    refuses "give a plain number" --alloc=system:env=MALLOC_TOP_PAD_=64M
    refuses "did you mean glibc.malloc.arena_max?" --alloc=system:env=GLIBC_TUNABLES=glibc.malloc.arena_maxx=1
    refuses "out of range" --alloc=system:env=GLIBC_TUNABLES=glibc.malloc.tcache_count=100000
    refuses "unknown setting 'no_such_thing'" --alloc=mimalloc:env=MIMALLOC_NO_SUCH_THING=0
    refuses "write a size as in 20M" --alloc=bdwgc:env=GC_MAXIMUM_HEAP_SIZE=20MB
    refuses "did you mean GC_MARKERS?" --alloc=bdwgc:env=GC_MARKER=2
    exits 0 --alloc=system --live=64K --forks=1 --alloc=jemalloc --output=r.json
    refuses "rejects a setting" --alloc="$(jq -r '.cases[1].allocator.library' r.json)"':env=MALLOC_CONF=nope\:1'
}

@test "a setting for another malloc, or one that the library changes or misreads, is refused" {
    refuses "MALLOC_CONF is jemalloc's, and mimalloc does not read it" --alloc='mimalloc:env=MALLOC_CONF=narenas\:1'
    refuses "tcache_max=1073741824 was asked for, but the library uses 8388608" --alloc='jemalloc:tcache_max=1G'
    refuses "to have it off, leave it out" --alloc=bdwgc:env=GC_ENABLE_INCREMENTAL=false
    refuses "give a plain number" --alloc=bdwgc:env=GC_FORCE_UNMAP_ON_GCOLLECT=off
    if ldconfig -p | grep -q libtcmalloc_minimal; then
        refuses "write 1 or 0" --alloc=tcmalloc:env=TCMALLOC_SKIP_SBRK=ON
        exits 0 --alloc=tcmalloc:env=TCMALLOC_SKIP_SBRK=true --dry-run
    fi
    exits 0 --alloc=bdwgc:env=GC_DONT_GC=1,system:trim_threshold=3G --dry-run
}

@test "a malloc whose blocks are not aligned as C requires is refused" {
    for fault in 'bytes > 4000 ? 8 : 16' 'bytes == 24 ? 8 : 16'; do
        compile crooked.so "#include <string.h>
            void *__libc_malloc(size_t);
            void *malloc(size_t bytes) { return (char *)__libc_malloc(bytes + 16) + ($fault); }
            void free(void *block) {}" -shared -fPIC
        refuses "breaks malloc's contract" --alloc=./crooked.so
    done
    refuses "breaks malloc's contract" exec --alloc=./crooked.so -- true
}

@test "settings that the library documents are accepted" {
    exits 0 "${TINY[@]}" --forks=1 --output=r.json --alloc=jemalloc:confirm_conf=true \
        --alloc='system:env=GLIBC_TUNABLES=glibc.malloc.mxfast=0x40\:glibc.pthread.rseq=0,bdwgc:env=GC_INITIAL_HEAP_SIZE=8m'
    holds r.json 'all(.warnings[]; .code != "setting")'
    exits 0 list
    for spec in tcmalloc:release_rate=0.5 scudo:GWP_ASAN_Enabled=false; do
        if [[ $output != *"${spec%%:*}"*"not found"* ]]; then "$GCBENCH" --alloc=$spec --dry-run; fi
    done
}

@test "a setting is tried on the CPUs that its forks will have" {
    [[ $(nproc) -gt 1 ]] || skip "this needs two CPUs"
    refuses "Per-CPU arena disabled" --cpus="$(first_cpu)" --alloc=jemalloc:percpu_arena=percpu
}

@test "the collector has a marker for each CPU that it may use, and takes 1,024 threads" {
    exits 0 --alloc=bdwgc,bdwgc:env=GC_MARKERS=2 "${TINY[@]}" --threads=1,2 --cpus="$(first_cpu)" --forks=1 --output=r.json
    holds r.json '[.cases[] | .allocator.effective.markers, .forks[0].threads] == ["1", 1, "2", 2, "1", 2, "2", 3]'
    exits 0 --alloc=bdwgc --workload=churn --slots=16 --cycles=1 --threads=1024 --forks=1
}

@test "Android's malloc is set up as an app has it" {
    exits 0 "${TINY[@]}" --alloc="$MOCKS/bionic.so" --forks=1 --output=r.json
    holds r.json '.cases[0].allocator.effective | .["decay-time"] == "1" and .["zero-init"] == "0"'
}
