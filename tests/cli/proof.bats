#!/usr/bin/env bats
# shellcheck disable=SC2154,SC2016
load common

has_warning() {
    holds r.json '[.warnings[].code | select(IN("drift", "load", "governor", "uneven-rss") | not)] == $codes' --argjson codes "$1"
}

@test "a program linked to jemalloc is measured on each malloc, also from a script" {
    rebuild app spinner.c -ldl -Wl,--no-as-needed -l:libjemalloc.so.2
    install /dev/stdin script <<<$'#!/bin/sh\n./app 100; true'
    for command in "./app 100" "./script"; do
        # shellcheck disable=SC2086 # It is several words.
        exits 0 exec --alloc=system,mimalloc --forks=1 --output=r.json -- $command
        [[ $(sort served | xargs) == "libc.so.6 libmimalloc"* && $(wc -l <served) -eq 2 ]]
        has_warning '[]'
        rm served
    done
}

@test "a program that needs jemalloc's own calls is invalid on another malloc" {
    local body='void *mallocx(unsigned long, int); void dallocx(void *, int);
        int main(void) { if (mallocx) dallocx(mallocx(8, 0), 0); }'
    compile tied "$body" -l:libjemalloc.so.2
    compile loose $'#pragma weak mallocx\n#pragma weak dallocx\n'"$body" -Wl,--no-as-needed
    exits 3 exec --alloc=mimalloc --forks=1 -- ./tied
    contains "$output" "allocx in"
    exits 0 exec --alloc=jemalloc --forks=1 -- ./tied
    [[ $stderr != *mallocx* ]]
    exits 0 exec --alloc=mimalloc --forks=1 -- ./loose
    [[ $stderr != *mallocx* ]]
}

@test "work that a script takes away from the allocator is never measured under its name" {
    rebuild app spinner.c -ldl
    compile static '#include <time.h>
        int main(void) { while (clock() < CLOCKS_PER_SEC / 5) continue; }' -static
    for script in 'export LD_PRELOAD=libjemalloc.so.2; exec ./app 100' 'env -i ./app 100; true' './static; true'; do
        exits 3 exec --alloc=mimalloc --forks=1 -- sh -c "$script"
        contains "$output" "did much of the work, and not on this allocator"
    done
    exits 3 exec --alloc=mimalloc --forks=1 -- sh -c 'LD_PRELOAD=libjemalloc.so.2:$LD_PRELOAD ./app 100'
    contains "$output" "put before the allocator in LD_PRELOAD"
    exits 0 exec --alloc=mimalloc --forks=1 -- sh -c 'env -i /bin/true; ./app 100'
    contains "$stderr" "true was started with LD_PRELOAD replaced or cleared"
}

@test "a process whose loader is slow still counts as served" {
    compile slow.so '#include <time.h>
        unsigned la_version(unsigned version) { while (clock() < CLOCKS_PER_SEC / 5) continue; return version; }' -shared -fPIC
    exits 0 exec --alloc=mimalloc --forks=1 --output=r.json -- sh -c 'LD_AUDIT=./slow.so "$0" 300; true' "$PROGRAMS/spinner"
    [[ $(<served) == libmimalloc* ]]
    has_warning '[]'
}

@test "a program that hardly calls malloc gets a warning, and a busy one none" {
    compile idle '#include <time.h>
        int main(void) { while (clock() < CLOCKS_PER_SEC / 10) continue; }'
    exits 0 exec --alloc=system,mimalloc --forks=1 --output=r.json -- ./idle
    has_warning '["few-allocations"]'
    for flags in -fno-plt -no-pie -Wl,-z,now; do
        rebuild app spinner.c -ldl "$flags"
        exits 0 exec --alloc=system,jemalloc --forks=1 --output=r.json -- ./app 100
        has_warning '[]'
    done
}

@test "a program's own operator new gets a warning, and the runtime's none" {
    local body='int main() { for (int i = 0; i < 100000; i++) {
        int *volatile p = new int; delete p; void *volatile q = __builtin_malloc(8); __builtin_free(q); } }'
    c++ -x c++ -o plain - <<<"$body"
    c++ -x c++ -o own - <<<"static char pool[64]; void *operator new(decltype(sizeof 0)) { return pool; }
        void operator delete(void *) noexcept {} void operator delete(void *, decltype(sizeof 0)) noexcept {} $body" -Wl,--no-as-needed -lstdc++
    exits 0 exec --alloc=system,mimalloc --forks=1 --output=r.json -- ./plain
    has_warning '[]'
    exits 0 exec --alloc=system,mimalloc --forks=1 -- ./own
    contains "$stderr" "own has its own operator new"
}

@test "a setting that the program loses or overrides makes its case invalid" {
    exits 3 exec --alloc=jemalloc:narenas=1 --forks=1 -- sh -c 'MALLOC_CONF=narenas:2 /bin/true'
    contains "$output" "MALLOC_CONF was changed or unset before true started"
    compile tuned '#include <malloc.h>
        int main(void) { return !mallopt(M_ARENA_MAX, 8); }'
    exits 3 exec --alloc=system:arena_max=1 --forks=1 -- ./tuned
    contains "$output" "mallopt"
    exits 0 exec --alloc=system:trim_threshold=1M --forks=1 -- ./tuned
    compile collected '#include <gc.h>
        int main(void) { GC_INIT(); GC_set_free_space_divisor(9); }' -lgc
    exits 3 exec --alloc=bdwgc:free-space-divisor=2 --forks=1 -- ./collected
    contains "$output" "free-space-divisor=2 was asked for, but the library uses 9"
}

@test "a program whose memory comes from an allocator of its own is not ranked" {
    compile mapper '#include <string.h>
        #include <sys/mman.h>
        int main(void) { memset(mmap(0, 64 << 20, 3, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), 1, 64 << 20); }' -fno-builtin
    exits 3 exec --alloc=system,mimalloc --forks=1 -- ./mapper
    contains "$output" "an allocator of its own"
}

@test "a program that holds libgc itself gets its settings" {
    compile lists '#include <gc.h>
        #include <stdio.h>
        int main(void) { GC_INIT(); fprintf(stderr, "<%zu>", GC_get_heap_size() >> 20); }' -l:libgc.a -pthread -ldl
    exits 0 exec --alloc=bdwgc:initial-heap=64M --forks=1 --show-output -- ./lists
    contains "$stderr" "<64>"
}

@test "a program that drops its privileges is not said to avoid malloc" {
    [[ $(id -u) -eq 0 ]] || skip "only root can become another user"
    exits 0 exec --alloc=system --forks=1 --output=r.json -- "$PROGRAMS/spinner" 200 nobody
    has_warning '[]'
}

@test "a program that forbids itself all system calls but a few is still measured" {
    for flags in -Wl,-z,now -Wl,-z,lazy; do
        cc -o confined "$ROOT/tests/programs/confined.c" -I"$ROOT" -D_GNU_SOURCE -fno-builtin "$flags"
        exits 0 exec --alloc=system:arena_max=1,mimalloc --forks=1 -- ./confined 100
        contains "$output" "Peak RSS"
    done
}

@test "a cleared environment is noticed however the next program is started" {
    local call
    for call in 'execl("/bin/true", "true", (char *)0)' 'execlp("true", "true", (char *)0)' \
        'execle("/bin/true", "true", (char *)0, (char *[]){0})' 'system("true")' 'pclose(popen("true", "r"))'; do
        compile starter "#include <stdio.h>
            #include <stdlib.h>
            #include <unistd.h>
            int main(void) { clearenv(); return $call; }"
        exits 0 exec --alloc=mimalloc --forks=1 -- ./starter
        contains "$stderr" "was started with LD_PRELOAD replaced or cleared"
    done
}
