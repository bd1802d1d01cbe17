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
    strip -o stripped "$TICKER"
    soak system ./stripped losing
    [[ $(jq -r '.cases[0].diagnosis.sites[0].function' r.json) =~ ^stripped\+(0x[0-9a-f]+)$ ]]
    [[ $(addr2line -f -e "$TICKER" "${BASH_REMATCH[1]}" | head -1) == lose ]]
}

@test "under bdwgc, what is reachable leaks, and garbage does not" {
    exits 1 soak --alloc=bdwgc --duration=1500ms --output=r.json -- "$PROGRAMS/gc_ticker" list
    holds r.json '.cases[0].diagnosis.sites[0].function == "push"'
    exits 0 soak --alloc=bdwgc --duration=1s -- "$PROGRAMS/gc_ticker" steady
}

@test "lost blocks come before held ones, even a lost list beside a larger cache" {
    soak jemalloc "$TICKER" losing_and_holding
    holds r.json '[.cases[0].diagnosis.sites[] | .function, .lost] == ["lose_list", true, "keep", false]'
    contains "$output" "so they are lost"
}

@test "a list of functions that is cut says how many more there are" {
    soak system "$TICKER" losing_in_twelve
    holds r.json '.cases[0].diagnosis | (.sites | length) == 10 and .more_sites == 2'
    contains "$output" "And 9 more"
}

@test "a table that grows by realloc is blamed on its function" {
    soak system "$TICKER" growing_table
    holds r.json '.cases[0].diagnosis.sites[0].function == "growing_table"'
}

@test "a daemon's leak is seen after it frees what it inherited, and after it drops root" {
    soak system "$TICKER" as_daemon
    holds r.json '.cases[0].diagnosis | .verdict == "program-leak" and .holder == "lose"'
}

@test "a program that forbids itself system calls is soaked too" {
    soak system "$PROGRAMS/confined" 100000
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
    rebuild cache statement_cache.cpp -O2
    exits 1 soak --alloc=mimalloc --duration=1500ms --output=r.json -- ./cache
    holds r.json '.cases[0].diagnosis.sites[0].function | startswith("StatementCache::prepare")'
    blames "$(jq -r '.cases[0].diagnosis.sites[0].function' r.json)" 1080000
}

# bats test_tags=wide
@test "short-lived threads are no leak" {
    SOAK_DURATION=2s soak system "$GROWER" threads
    says stable
}

# bats test_tags=wide
@test "a server's load is repeated for the duration, and what it stores is found" {
    exits 1 soak --alloc=jemalloc --duration=2s --output=r.json --ready='redis-cli -s redis.sock ping' \
        --load='redis-benchmark -s redis.sock -t lpush -n 2000 -d 500 -q' -- redis-server --port 0 --unixsocket redis.sock --save ''
    holds r.json '.cases[0] | .forks[0].iterations[0].passes > 3 and (.diagnosis.sites | length) > 0'
}

@test "a soak that is over before it has enough readings goes on until it has" {
    SOAK_DURATION=1ms soak system "$TICKER" losing
    holds r.json '.cases[0] | (.forks[0].vitals | length) >= 20 and .diagnosis.verdict == "program-leak"'
}
