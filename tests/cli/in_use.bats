#!/usr/bin/env bats
# What a program uses today is what it gets without gcbench.
# shellcheck disable=SC2154,SC2016
load common

# It scores ten times as much on mimalloc.
RANKED=(--score='n:higher:([0-9]+)' --forks=2 -- sh -c 'case $LD_PRELOAD in *mimalloc*) echo 10;; *) echo 1;; esac')

needs_replaceable_malloc() {
    if grep -q __asan_init "$GCBENCH"; then skip "a driver under ASan cannot have another malloc preloaded"; fi
}

@test "the user's own LD_PRELOAD and variables say which malloc is in use" {
    needs_replaceable_malloc
    local three=(exec "--alloc=system,jemalloc,system:env=MALLOC_ARENA_MAX=2" --forks=1 --output=r.json -- true)
    LD_PRELOAD=libjemalloc.so.2 "$GCBENCH" "${three[@]}" >out 2>&1
    holds r.json '[.cases[].in_use] == [null, true, null]'
    contains "$(<out)" "use --alloc=jemalloc)"
    MALLOC_ARENA_MAX=2 exits 0 "${three[@]}"
    holds r.json '[.cases[].in_use] == [null, null, true]'
    MALLOC_ARENA_MAX=3 exits 0 "${three[@]}"
    holds r.json '[.cases[].in_use] == [null, null, null]'
}

@test "soak and memory start from that malloc, and from no other" {
    needs_replaceable_malloc
    LD_PRELOAD=libjemalloc.so.2 MALLOC_CONF=narenas:1 "$GCBENCH" memory --max-slowdown=0 --output=r.json -- sleep 0.1
    holds r.json '.cases | length == 1 and (.[0] | .in_use and .allocator.name == "jemalloc")'
    run "$GCBENCH" soak --duration=200ms --output=r.json -- sleep 1
    holds r.json '[.cases[].label] == ["system"]'
}

@test "nothing is claimed of a script that may set LD_PRELOAD" {
    printf '#!/bin/sh\n: "${LD_PRELOAD=libjemalloc.so.2}"\nexport LD_PRELOAD\nexec "$@"\n' >entry
    chmod +x entry
    exits 0 exec --alloc=system,jemalloc --forks=1 --output=r.json -- sh entry true
    holds r.json 'all(.cases[]; .in_use == null)'
    refuses "name that with --alloc" memory -- ./entry true
}

@test "a failure on the malloc in use opens the report, with no advice" {
    exits 3 exec --alloc=system,jemalloc,mimalloc --forks=2 -- sh -c 'case $LD_PRELOAD in *malloc*) ;; *) kill -ABRT $$;; esac'
    [[ ${lines[0]} == "The program fails on system, which is in use today (crashed)."* && $output != *"LD_PRELOAD=/"* ]]
}

@test "advice names a library by its soname, and is not given for some of the CPUs" {
    exits 0 exec --alloc=system,mimalloc "${RANKED[@]}"
    grep -qE '^    LD_PRELOAD=/.*/libmimalloc\.so\.[0-9]+$' <<<"$output"
    exits 0 exec --alloc=system,mimalloc --cpus="$(first_cpu)" "${RANKED[@]}"
    [[ ${lines[0]} == "With --cpus, mimalloc is ahead"* && $output != *"    LD_PRELOAD"* ]]
}
