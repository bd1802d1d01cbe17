#!/usr/bin/env bats
# shellcheck disable=SC2154,SC2016
load ../cli/common
load ../cli/leaks

@test "a leak is found on every installed malloc, tcmalloc included" {
    exits 1 soak --alloc=all --duration=1500ms --output=r.json -- "$GROWER" leak
    holds r.json 'any(.cases[].allocator.library; contains("tcmalloc"))'
    blames remember_session 200000
}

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

@test "a bounded cache, short-lived threads and a fragmenting heap are no leaks" {
    for mode in cache threads fragment; do
        run "$GCBENCH" soak --alloc=system --duration=2s --output="$mode.json" -- "$GROWER" "$mode"
    done
    holds cache.json '.cases[0].diagnosis.verdict | . != null and . != "program-leak"'
    holds threads.json '.cases[0].diagnosis.verdict == "stable"'
    holds fragment.json '.cases[0].diagnosis.verdict == "allocator-growth"'
}

@test "a server's load is repeated for the duration, and what it stores is found" {
    exits 1 soak --alloc=jemalloc --duration=2s --output=r.json --ready='redis-cli -s redis.sock ping' \
        --load='redis-benchmark -s redis.sock -t lpush -n 2000 -d 500 -q' -- redis-server --port 0 --unixsocket redis.sock --save ''
    holds r.json '.cases[0] | .forks[0].iterations[0].passes > 3 and (.diagnosis.sites | length) > 0'
}

@test "the parts of RSS are true on every malloc: with threads, after a fork, untouched, and in huge pages" {
    local allocator shape variants=(threads fork untouched huge)
    for allocator in system jemalloc mimalloc tcmalloc scudo; do
        for shape in dense sparse dropped mapped; do
            for variant in "" "${variants[@]}"; do
                # Each variant meets each shape on some allocator; GCBENCH_TEST_ALL tries them all.
                if [[ -n ${GCBENCH_TEST_ALL:-} || $variant == "${variants[0]}" ]]; then
                    parts_are_true "$allocator" "$shape" 256 "$variant"
                fi
            done
            variants=("${variants[@]:1}" "${variants[0]}")
        done
        variants=("${variants[@]:1}" "${variants[0]}")
    done
}

@test "memory names the cause on every malloc" {
    local mallocs=system,jemalloc,mimalloc,tcmalloc,scudo known
    for known in "live dense 64" "holes sparse 64 threads" "idle dropped 64 fork" "other mapped 64" "live awkward 64"; do
        # shellcheck disable=SC2086 # They are several words.
        exits 0 memory --alloc=$mallocs --duration=700ms --max-slowdown=0 --output=r.json -- "$BUILD/programs/layout" ${known#* }
        holds r.json '[.cases[].memory.cause] == [range(5) | $cause]' --arg cause "${known%% *}"
    done
}
