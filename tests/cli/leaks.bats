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

@test "lost blocks come before held ones, even a lost list beside a larger cache" {
    PRELUDE='void **cache; void keep(void) { void **entry = calloc(1, 9000); *entry = cache; cache = entry; }
        void lose_list(void) { void **head = calloc(1, 500); *head = calloc(1, 500); last = head; }' \
        ticking both 'keep(); lose_list()'
    soak jemalloc ./both
    holds r.json '[.cases[0].diagnosis.sites[] | .function, .lost] == ["lose_list", true, "keep", false]'
    contains "$output" "so they are lost"
}

@test "a list of functions that is cut says how many more there are" {
    PRELUDE=$(for i in {1..12}; do echo "void lose$i(void) { last = calloc(1, 1000); }"; done) \
        ticking many "$(printf 'lose%d(); ' {1..12})"
    soak system ./many
    holds r.json '.cases[0].diagnosis | (.sites | length) == 10 and .more_sites == 2'
    contains "$output" "And 9 more"
}

@test "a table that doubles by realloc, after a peak at the start, is a leak" {
    START='free(memset(malloc(60 << 20), 1, 60 << 20)); char *table = 0; long room = 0' \
        ticking doubler 'if (tick == room) table = realloc(table, (room = 2 * room + 1) * 8000); memset(table + tick * 8000, 1, 8000)'
    SOAK_DURATION=1500ms soak system ./doubler
    says program-leak live
}

@test "a daemon's leak is seen after it frees what it inherited, and after it drops root" {
    START='void *early = calloc(1, 1 << 24); if (!getuid()) setuid(65534); daemon(1, 1); free(early)' ticking daemon 'lose()'
    soak system ./daemon
    holds r.json '.cases[0].diagnosis | .verdict == "program-leak" and .holder == "lose"'
}

@test "a program that forbids itself system calls is soaked too" {
    soak system "$BUILD/programs/confined" 100000
    holds r.json '.cases[0].diagnosis | .verdict == "program-leak" and .holder == "lose_reply"'
}

# bats test_tags=wide
@test "a leak is found on every installed malloc, tcmalloc included" {
    exits 1 soak --alloc=all --duration=1500ms --output=r.json -- "$GROWER" leak
    holds r.json 'any(.cases[].allocator.library; contains("tcmalloc"))'
    blames remember_session 200000
}

# bats test_tags=wide
@test "a C++ cache that is keyed by identity is blamed, and not the library under it" {
    c++ -x c++ -O2 -g -o cache - <<'END'
#include <chrono>
#include <memory>
#include <string>
#include <thread>
#include <unordered_map>
struct StatementCache {
    std::unordered_map<std::shared_ptr<int>, std::string> plans;
    const std::string &prepare(const std::shared_ptr<int> &query) { return plans.try_emplace(query, 999, 'x').first->second; }
};
int main() {
    StatementCache cache;
    for (auto due = std::chrono::steady_clock::now();; due += std::chrono::milliseconds(1)) {
        cache.prepare(std::make_shared<int>(1));
        std::this_thread::sleep_until(due);
    }
}
END
    exits 1 soak --alloc=mimalloc --duration=1500ms --output=r.json -- ./cache
    holds r.json '.cases[0].diagnosis.sites[0].function | startswith("StatementCache::prepare")'
    blames "$(jq -r '.cases[0].diagnosis.sites[0].function' r.json)" 1080000
}

# bats test_tags=wide
@test "a bounded cache, short-lived threads and a fragmenting heap are no leaks" {
    for mode in cache threads fragment; do
        run "$GCBENCH" soak --alloc=system --duration=2s --output="$mode.json" -- "$GROWER" "$mode"
    done
    holds cache.json '.cases[0].diagnosis.verdict | . != null and . != "program-leak"'
    holds threads.json '.cases[0].diagnosis.verdict == "stable"'
    holds fragment.json '.cases[0].diagnosis.verdict == "allocator-growth"'
}

# bats test_tags=wide
@test "a server's load is repeated for the duration, and what it stores is found" {
    exits 1 soak --alloc=jemalloc --duration=2s --output=r.json --ready='redis-cli -s redis.sock ping' \
        --load='redis-benchmark -s redis.sock -t lpush -n 2000 -d 500 -q' -- redis-server --port 0 --unixsocket redis.sock --save ''
    holds r.json '.cases[0] | .forks[0].iterations[0].passes > 3 and (.diagnosis.sites | length) > 0'
}
