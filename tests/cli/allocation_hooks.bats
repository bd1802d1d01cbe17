#!/usr/bin/env bats
# What runs alone must run watched, and every way to a block must be seen.
# shellcheck disable=SC2154,SC2016
load common
load leaks

# records_pairs LIBRARY DECLARATIONS STATEMENT... expects each statement to make one block of 777 bytes, and free it.
records_pairs() {
    compile pairs "#include <stdlib.h>
        $2
        int main(void) { void *block; $(printf '%s; ' "${@:3}") }" -w -fno-builtin "-l:$1"
    exits 0 record --output=t.trace -- ./pairs
    [[ $(awk '/ 777$/ { made[$3]++; all++ } $2 == "free" && made[$3] { made[$3]--; freed++ }
        END { print all, freed }' t.trace) == "$(($# - 2)) $(($# - 2))" ]]
}

@test "each allocator's own calls are seen, once each" {
    records_pairs libjemalloc.so.2 'void *mallocx(), *rallocx();' \
        'free(mallocx(777L, 0))' 'sdallocx(malloc(777), 777L, 0)' 'dallocx(rallocx(malloc(1), 777L, 0), 0)'
    records_pairs libmimalloc.so.2 'void *mi_zalloc(), *mi_new(), *mi_heap_new(), *mi_heap_malloc_aligned(), *mi_reallocn();' \
        'free(mi_zalloc(777L))' 'mi_free_size(mi_new(777L), 777L)' 'mi_free(mi_reallocn(malloc(1), 7L, 111L))' \
        'block = mi_heap_new(); mi_heap_malloc_aligned(block, 777L, 64L); mi_heap_destroy(block)'
    records_pairs libc.so.6 'void *__libc_malloc(), *pvalloc();' \
        'free(__libc_malloc(777L))' '__libc_free(malloc(777))' 'free(pvalloc(777L))'
    ldconfig -p | grep -q libtcmalloc_minimal || return 0
    records_pairs libtcmalloc_minimal.so.4 'void *tc_calloc(), *tc_newarray();' \
        'free(tc_calloc(7L, 111L))' 'tc_deletearray_sized(tc_newarray(777L), 777L)' 'tc_free(malloc(777))'
}

@test "a program finds an allocator's own calls only on that allocator" {
    compile asker 'void sdallocx(void) __attribute__((weak)), tc_free(void) __attribute__((weak));
        int main(void) { return sdallocx || tc_free; }'
    soak system,mimalloc,jemalloc ./asker
    holds r.json '[.cases[].status] == ["ok", "ok", "crashed"]'
}

@test "frees that go unseen give no verdict" {
    START='void (*hidden_free)(void *) = dlsym(dlopen("libc.so.6", RTLD_NOW), "free")' \
        ticking sly 'for (int i = 0; i < 20; i++) hidden_free(malloc(100 + tick % 3000))'
    soak system ./sly
    says inconclusive
    holds r.json '.cases[0].diagnosis | .sites == null and .end == null'
    contains "$output" "the count of live blocks in sly does not add up"
}

@test "every form of delete is matched, also beside a library's own operator new" {
    c++ -x c++ -shared -fPIC -o libown.so - <<<'#include <cstdlib>
        int made; void *operator new(std::size_t bytes) { made++; return std::malloc(bytes); }'
    c++ -x c++ -std=c++17 -o forms - -L. -lown -Wl,-rpath,"$PWD" <<<'#include <new>
        extern int made;
        int main() {
            std::align_val_t wide{64};
            operator delete(operator new(777, std::nothrow), std::nothrow);
            operator delete[](operator new[](777, wide), wide, std::nothrow);
            operator delete(operator new(777), 777);
            return made != 2;
        }'
    ./forms
    exits 0 record --output=t.trace -- ./forms
    [[ $(grep -c ' free ' t.trace) -ge 3 && $(grep -cE ' (777|832)$' t.trace) -eq 3 ]]
}

@test "calls that fail do so as they would alone, in a C++ plug-in of a C program too" {
    c++ -x c++ -w -shared -fPIC -o plugin.so - <<<'#include <new>
        extern "C" int fails_well(std::size_t bytes) {
            try { operator new(bytes); } catch (const std::bad_alloc &) { return !operator new[](bytes, std::nothrow); }
            return 0;
        }'
    compile host '#include <dlfcn.h>
        #include <errno.h>
        #include <stdlib.h>
        int main(void) {
            size_t most = (size_t)-1 / 2; void *block = malloc(9), *other = block;
            if (realloc(block, most) || calloc(most, 4) || errno != ENOMEM || posix_memalign(&other, 3, 8) != EINVAL) return 1;
            free(block);
            return !((int (*)(size_t))dlsym(dlopen("plugin.so", RTLD_NOW), "fails_well"))(most);
        }' -w -fno-builtin -ldl -Wl,--enable-new-dtags,-rpath,'$ORIGIN'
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
    PRELUDE='void *churn(void *unused) { for (int i = 0;; i++) free(malloc(1 << i % 16)); }' \
        START='pthread_t thread; pthread_create(&thread, 0, churn, 0)' \
        ticking forker 'if (tick == 200) return 0; if (!fork()) _exit(0); wait(0)' -Wl,--no-as-needed ./libhandlers.so
    SOAK_DURATION=20s soak system ./forker
    contains "$stderr" "ended by itself"
}

@test "a leak is put on the plug-in that was loaded when it was made" {
    for name in first second; do
        compile "$name.so" "#include <stdlib.h>
            void ${name}_work(void) { void *block = calloc(1, 2000); if (*\"$name\" == 's') free(block); }
            void run(void) { ${name}_work(); }" -shared -fPIC -g -fno-builtin
    done
    PRELUDE='void *use(const char *path) { void *plugin = dlopen(path, RTLD_NOW); ((void (*)(void))dlsym(plugin, "run"))(); return plugin; }' \
        ticking host 'if (last) dlclose(last); dlclose(use("./first.so")); last = use("./second.so")'
    soak system ./host
    holds r.json '.cases[0].diagnosis.holder == "first_work"'
}

@test "a plug-in that binds to the C library is never measured under another name" {
    compile plugin.so '#include <stdlib.h>
        void run(void) { calloc(1, 9000); }' -w -shared -fPIC -fno-builtin
    START='void (*run)(void) = dlsym(dlopen("./plugin.so", RTLD_NOW | RTLD_DEEPBIND), "run")' \
        ticking host 'if (argc > 1) return 0; run(); free(malloc(9000))'
    exits 3 exec --alloc=system,jemalloc --forks=1 --output=r.json -- ./host once
    holds r.json '[.cases[].status] == ["ok", "invalid"]'
    soak system ./host
    says inconclusive
    contains "$output" "plugin.so is opened with RTLD_DEEPBIND"
}

@test "under bdwgc, a program keeps its own listener, and malloc's leaks are seen too" {
    PRELUDE='#include <gc.h>
        void heard(GC_EventType event) { symlink("heard", "heard"); }' \
        START='GC_INIT(); GC_set_on_collection_event(heard); if (GC_get_on_collection_event() != heard) return 1' \
        ticking mixed 'for (int i = 0; i < 50; i++) GC_malloc(200); lose()' -lgc
    soak bdwgc ./mixed
    holds r.json '.cases[0].diagnosis | .verdict == "program-leak" and [.sites[].function] == ["lose"]'
    [[ -L heard ]]
}

@test "a program may ask for the loader's error, on an allocator that calls its own entries" {
    compile asker '#include <dlfcn.h>
        #include <stdlib.h>
        #include <string.h>
        int main(void) {
            for (int i = 0; i < 100; i++) {
                char name[2000] = "";
                if (dlsym(0, memset(name, 120, 19 * i + 1)) || !strstr(dlerror(), name)) return 1;
                for (int j = 0; j < 300; j++) memset(malloc(24), 1, 24);
            }
        }' -fno-builtin
    for ((try = 0; try < 10; try++)); do
        exits 4 soak --alloc=mimalloc,tcmalloc -- ./asker
    done
}
