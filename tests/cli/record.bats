#!/usr/bin/env bats
# shellcheck disable=SC2154,SC2016
load common

replays() {
    exits 0 --trace="$1" --alloc=mimalloc --forks=1 --output=r.json
}

@test "a threaded program's trace replays with its own count and peak" {
    # One arena, so that an address that one thread frees soon goes to another.
    exits 0 record --output=t.trace -- env GLIBC_TUNABLES=glibc.malloc.arena_max=1:glibc.malloc.tcache_count=0 "$PROGRAMS/relay"
    replays t.trace
    # 4 * (2 * 50,000 + 1,000) calls, and 4 * 1,000 * 2,500 bytes; and a little of env's and libc's.
    holds r.json '.cases[0] | .trace.threads == 5 and (.forks[0] | (.iterations[0].ops - 404000 | . >= 0 and . < 500) and
        (.peak_live_bytes - 1e7 | . >= 0 and . < 1e5))'
}

@test "a program keeps the malloc that it is linked to, also from a script" {
    rebuild tied own_calls.c -Wl,--no-as-needed -l:libjemalloc.so.2
    install /dev/stdin script <<<$'#!/bin/sh\n./tied jemalloc; true'
    for command in "./tied jemalloc" ./script; do
        # shellcheck disable=SC2086 # It is several words.
        exits 0 record --output=t.trace -- $command
        [[ $(grep -c ' 777$' t.trace) -eq 3 ]]
        replays t.trace
    done
}

@test "a pipeline, C++, a server and more processes than replay has threads are recorded" {
    exits 0 record --output=t.trace -- sh -c 'for i in $(seq 1100); do (x=$i$i); done; ls / | sort'
    contains "$stderr" "processes allocated"
    replays t.trace
    c++ -x c++ -o news - <<<'int main() { for (int i = 0; i < 1000; i++) { auto *volatile p = new long[77]; delete[] p; } }'
    exits 0 record --output=t.trace -- ./news
    [[ $(grep -c 'malloc .* 616$' t.trace) -eq 1000 && $(grep -c free t.trace) -ge 1000 ]]
    exits 0 record --output=t.trace --ready='redis-cli -s redis.sock ping' --load='redis-benchmark -s redis.sock -t set -n 2000 -q' -- \
        redis-server --port 0 --unixsocket redis.sock --save ''
    replays t.trace
    holds r.json '.cases[0].forks[0].iterations[0].ops > 6000'
}

@test "a full disk is an error that leaves a trace which replays" {
    run bash -c 'ulimit -f 8000; "$@"' - "$GCBENCH" record --output=t.trace -- "$PROGRAMS/relay"
    [[ $status -eq 3 && $output == *"File too large"*"can be replayed"* ]]
    replays t.trace
    exits 3 record --output=/dev/full -- "$PROGRAMS/relay"
    contains "$stderr" "No space left"
}

@test "Ctrl-C or a crash keeps the trace so far, and SIGKILL the old one" {
    run timeout --foreground --preserve-status -s INT 0.4 "$GCBENCH" record --output=t.trace -- "$PROGRAMS/grower" thread
    [[ $status -eq 130 ]]
    replays t.trace
    rm t.trace
    exits 3 record --output=t.trace -- perl -e 'my @a = map { "x" x 100 } 1 .. 5000; kill 9, $$'
    contains "$stderr" "the program failed"
    replays t.trace
    holds r.json '.cases[0].forks[0].iterations[0].ops > 5000'
    cp t.trace before
    run timeout --foreground -s KILL 0.3 "$GCBENCH" record --output=t.trace -- "$PROGRAMS/grower"
    cmp t.trace before
}

@test "record refuses to start without a place for the trace" {
    refuses "needs one file" record -- touch ran
    refuses "cannot write" record --output=absent/t.trace -- touch ran
    refuses "needs a command" record --output=t.trace
    [[ ! -e ran ]]
}

@test "a run that fails in any way leaves the old trace as it was" {
    exits 0 record --output=t.trace -- perl -e 1
    cp t.trace before
    for ending in 'exit 1' 'kill 11, $$' 'sleep 5'; do
        exits 3 record --output=t.trace --timeout=300ms -- perl -e "$ending"
        contains "$stderr" "the file that was there is kept"
        cmp t.trace before
    done
    run -3 bash -c 'ulimit -f 8000; "$@"' - "$GCBENCH" record --output=t.trace -- "$PROGRAMS/relay"
    cmp t.trace before
}

@test "a process of another user is recorded after a fork, and is a failure after an exec" {
    [[ $(id -u) -eq 0 ]] || skip "only root can become another user"
    exits 3 record --output=t.trace -- "$PROGRAMS/dropper" exec
    contains "$stderr" "true was started as another user"
    [[ ! -e t.trace ]]
    exits 0 record --output=t.trace -- "$PROGRAMS/dropper"
    [[ $(grep -c 'malloc .* 777$' t.trace) -eq 1000 ]]
}

@test "a block of over 4 GiB is recorded, and its trace is read" {
    compile huge '#include <stdlib.h>
        int main(void) { void *block = malloc((size_t)5 << 30); free(block); return !block; }' -fno-builtin
    ./huge || skip "this machine cannot map 5 GiB"
    exits 0 record --output=t.trace -- ./huge
    run "$GCBENCH" --trace=t.trace --alloc=system --forks=1 --memory-limit=64M --output=r.json
    holds r.json '.cases[0] | .status == "over-limit" and .predicted_live_bytes >= 5 * 1073741824'
}

@test "what short-lived children leave is no leak, and what their parent keeps is" {
    exits 0 record --output=t.trace -- "$PROGRAMS/brief_children"
    exits 0 soak --trace=t.trace --alloc=system --duration=700ms
    exits 0 record --output=t.trace -- "$PROGRAMS/brief_children" leaks
    exits 1 soak --trace=t.trace --alloc=system --duration=700ms
}
