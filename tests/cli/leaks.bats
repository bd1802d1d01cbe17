#!/usr/bin/env bats
# shellcheck disable=SC2154,SC2016
load common
load leaks

@test "a leak is blamed on its function, line and rate, past a wrapper of malloc" {
    exits 1 soak --alloc=system,jemalloc --duration=1500ms --output=r.json -- "$GROWER" leak
    blames remember_session 200000
    line=$(grep -n 'kept = checked_malloc(LEAK_BYTES)' "$ROOT/tests/programs/grower.c")
    contains "$output" "allocated by remember_session at grower.c:${line%%:*};"
}

@test "so is one in a single thread of several, started from a script" {
    exits 1 soak --alloc=mimalloc --duration=1500ms --output=r.json -- sh -c '"$0" thread; true' "$GROWER"
    blames remember_session 200000
}

@test "a stripped program gets a module and an offset" {
    compile leaky '#include <stdlib.h>
        #include <unistd.h>
        __attribute__((noinline)) void *lose(void) { return malloc(1000); }
        int main(void) { while (lose()) usleep(1000); }' -g
    strip -o stripped leaky
    exits 1 soak --alloc=system --duration=1s --output=r.json -- ./stripped
    [[ $(jq -r '.cases[0].diagnosis.sites[0].function' r.json) =~ ^stripped\+(0x[0-9a-f]+)$ ]]
    [[ $(addr2line -f -e leaky "${BASH_REMATCH[1]}" | head -1) == lose ]]
}

@test "under bdwgc, what is reachable leaks, and garbage does not" {
    compile lists '#include <gc.h>
        #include <unistd.h>
        void *volatile list;
        __attribute__((noinline)) void push(void) { void **node = GC_malloc(1000); *node = list; list = node; }
        int main(int argc, char **argv) {
            GC_INIT();
            for (;; usleep(1000)) { for (int i = 0; i < 100; i++) GC_malloc_atomic(100); if (argc > 1) push(); }
        }' -g -lgc
    exits 1 soak --alloc=bdwgc --duration=1500ms --output=r.json -- ./lists leak
    holds r.json '.cases[0].diagnosis.sites[0].function == "push"'
    exits 0 soak --alloc=bdwgc --duration=1s -- ./lists
}
