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
    skip_if_sanitized
    LD_PRELOAD=libjemalloc.so.2 exits 0 --alloc=system "${TINY[@]}" --forks=1 --output=r.json
    holds r.json '.cases[0].allocator.library | test("/libc\\.so")'
}
