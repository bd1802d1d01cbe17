#!/usr/bin/env bats
# What runs alone must run watched, and every way to a block must be seen.
# shellcheck disable=SC2154,SC2016
load common
load leaks

# records_pairs ALLOCATOR LIBRARY expects each block of the program to be made and freed once in its trace.
records_pairs() {
    rebuild pairs own_calls.c -Wl,--no-as-needed "$2"
    exits 0 record --output=t.trace -- ./pairs "$1"
    [[ $(awk '/ 777$/ { made[$3]++; all++ } $2 == "free" && made[$3] { made[$3]--; freed++ }
        END { print all, freed }' t.trace) == "$(./pairs "$1") $(./pairs "$1")" ]]
}

@test "each allocator's own calls are seen, once each" {
    records_pairs jemalloc -l:libjemalloc.so.2
    records_pairs mimalloc -lmimalloc
    records_pairs tcmalloc -l:libtcmalloc_minimal.so.4
    records_pairs libc -lc
}

@test "a program finds an allocator's own calls only on that allocator" {
    compile asker 'void sdallocx(void) __attribute__((weak)), tc_free(void) __attribute__((weak));
        int main(void) { return sdallocx || tc_free; }'
    soak system,mimalloc,jemalloc ./asker
    holds r.json '[.cases[].status] == ["ok", "ok", "crashed"]'
}

@test "frees that go unseen give no verdict" {
    soak system "$TICKER" freeing_unseen
    says inconclusive
    holds r.json '.cases[0].diagnosis | .sites == null and .end == null'
    contains "$output" "the count of live blocks in ticker does not add up"
}

@test "every form of delete is matched, also beside a library's own operator new" {
    c++ -x c++ -shared -fPIC -o libown.so - <<<'#include <cstdlib>
        int made; void *operator new(std::size_t bytes) { made++; return std::malloc(bytes); }'
    rebuild forms forms_of_delete.cpp -L. -lown -Wl,-rpath,"$PWD"
    ./forms
    exits 0 record --output=t.trace -- ./forms
    [[ $(grep -c ' free ' t.trace) -ge 3 && $(grep -cE ' (777|832)$' t.trace) -eq 3 ]]
}

@test "calls that fail do so as they would alone, in a C++ plug-in of a C program too" {
    rebuild plugin.so failing_new.cpp -shared -fPIC
    rebuild host failing_calls.c -ldl -Wl,--enable-new-dtags,-rpath,'$ORIGIN'
    ./host
    soak system,jemalloc ./host
    holds r.json 'all(.cases[]; .status == "ok")'
    exits 0 record --output=t.trace -- ./host
}

@test "a program may fork while threads allocate, and a library allocate in each of its fork handlers" {
    compile libhandlers.so '#include <pthread.h>
        #include <stdlib.h>
        static void churn(void) { for (int i = 0; i < 50; i++) free(malloc(1 << i % 16)); }
        __attribute__((constructor)) static void start(void) { pthread_atfork(churn, churn, churn); }' -shared -fPIC -fno-builtin
    rebuild forker ticker.c -pthread -ldl -Wl,--no-as-needed ./libhandlers.so
    SOAK_DURATION=60s soak system ./forker forking
    contains "$stderr" "ended by itself"
}

@test "a leak is put on the plug-in that was loaded when it was made" {
    for name in first second; do
        compile "$name.so" "#include <stdlib.h>
            void ${name}_work(void) { void *block = calloc(1, 2000); if (*\"$name\" == 's') free(block); }
            void run(void) { ${name}_work(); }" -shared -fPIC -g -fno-builtin
    done
    soak system "$TICKER" swapping_plugins
    holds r.json '.cases[0].diagnosis.holder == "first_work"'
}

@test "a plug-in that binds to the C library is never measured under another name" {
    compile plugin.so '#include <stdlib.h>
        void run(void) { calloc(1, 9000); }' -w -shared -fPIC -fno-builtin
    TICKER_ONCE=1 exits 3 exec --alloc=system,jemalloc --forks=1 --output=r.json -- "$TICKER" binding_deeply
    holds r.json '[.cases[].status] == ["ok", "invalid"]'
    soak system "$TICKER" binding_deeply
    says inconclusive
    contains "$output" "plugin.so is opened with RTLD_DEEPBIND"
}

@test "under bdwgc, a program keeps its own listener, and malloc's leaks are seen too" {
    soak bdwgc "$PROGRAMS/gc_ticker" malloc
    holds r.json '.cases[0].diagnosis | .verdict == "program-leak" and [.sites[].function] == ["lose"]'
    [[ -e heard ]]
}

@test "a program may ask for the loader's error, on an allocator that calls its own entries" {
    for ((try = 0; try < 10; try++)); do
        exits 4 soak --alloc=mimalloc,tcmalloc -- "$PROGRAMS/loader_errors"
    done
}
