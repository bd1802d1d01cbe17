#!/usr/bin/env bats
# What is ranked is what happened: on the input, to the end of the work, and with true figures.
# shellcheck disable=SC2154,SC2016
load ../cli/common

ONCE=(--alloc=system --forks=1 --output=r.json)
SPIN='#include <stdlib.h>
#include <time.h>
int main(void) { while (clock() < CLOCKS_PER_SEC / 5) free(malloc(32)); }'

@test "every fork reads the file, or the here-document, that is on standard input" {
    seq 1000 >numbers
    exits 0 exec --alloc=system,jemalloc --forks=2 -- sh -c 'wc -l >>counts' <numbers
    exits 0 exec "${ONCE[@]}" -- sh -c 'wc -l >>counts' <<<"$(seq 30000)"
    [[ $(xargs <counts) == "1000 1000 1000 1000 30000" ]]
}

@test "data in a pipe is refused, and an idle pipe is not" {
    run bash -c 'echo data | { sleep 0.1; exec "$0" exec --alloc=system --forks=1 -- cat; }' "$GCBENCH"
    [[ $status -ne 0 ]]
    contains "$output" "give that as --input"
    refuses "is a pipe" exec "${ONCE[@]}" -- cat <(echo data)
    mkfifo idle
    exits 0 exec "${ONCE[@]}" -- cat 0<>idle
}

@test "work that a script leaves in the background is waited for and counted" {
    compile spin "$SPIN" -fno-builtin
    exits 0 exec "${ONCE[@]}" -- sh -c '(./spin; touch finished) &'
    [[ -e finished ]]
    holds r.json '.cases[0].forks[0].iterations[0] | .wall_ns > 2e8 and .cpu_ns > 2e8'
}

@test "a script that only starts a daemon is not ranked" {
    exits 3 exec --alloc=system,jemalloc --forks=1 -- sh -c 'sleep 60 &'
    contains "$output" "give --load"
}

@test "a program that discards its children's figures gets no CPU time" {
    exits 0 exec "${ONCE[@]}" -- perl -e '$SIG{CHLD} = "IGNORE"; fork or exit; wait'
    holds r.json '.cases[0].forks[0].iterations[0].cpu_ns == null'
    contains "$stderr" "ignores SIGCHLD"
}

@test "the peak of a crowd of brief workers is their sum" {
    compile crowd '#include <stdlib.h>
        #include <string.h>
        #include <sys/wait.h>
        #include <unistd.h>
        int main(void) {
            int gate[2], ready[2];
            char byte;
            if (pipe(gate) || pipe(ready)) return 1;
            for (int i = 0; i < 12; i++) if (!fork()) {
                close(gate[1]);
                memset(malloc(20 << 20), 1, 20 << 20);
                return write(ready[1], "", 1) != 1 || read(gate[0], &byte, 1);
            }
            for (int i = 0; i < 12; i++) read(ready[0], &byte, 1);
            close(gate[1]);
            while (wait(0) > 0) continue;
        }' -fno-builtin
    exits 0 exec "${ONCE[@]}" -- ./crowd
    holds r.json '.cases[0].forks[0].peak_rss_bytes / 1048576 | . > 225 and . < 260'
}

@test "a server's kept RSS is read once it has stopped falling" {
    compile shrinker '#include <stdio.h>
        #include <string.h>
        #include <sys/mman.h>
        #include <unistd.h>
        int main(void) {
            char *at = memset(mmap(0, 24 << 20, 3, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), 1, 24 << 20);
            fclose(fopen("up", "w"));
            for (int i = 0; i < 6; i++) usleep(300000), munmap(at + (i << 22), 1 << 22);
            pause();
        }' -fno-builtin
    exits 0 exec "${ONCE[@]}" --ready='test -e up' --load=true -- ./shrinker
    holds r.json '.cases[0].forks[0].kept_rss_bytes < 4e6'
}

@test "--ignore-failure accepts one exit status, and no other" {
    exits 3 exec "${ONCE[@]}" -- false
    contains "$output" "--ignore-failure"
    exits 0 exec "${ONCE[@]}" --ignore-failure -- sh -c 'exit 5'
    holds r.json '.cases[0].forks[0].exit_status == 5'
    exits 3 exec --alloc=system:env=S=1,system:env=S=2 --forks=1 --ignore-failure -- sh -c 'exit $S'
    contains "$output" "needs the same in every fork"
    exits 3 exec "${ONCE[@]}" --ignore-failure -- sh -c 'kill -SEGV $$'
}

@test "under --max-time, the allocator that hangs is named and the others are measured" {
    exits 3 exec --alloc=system:env=NAP=600:as=stuck,system:env=NAP=0:as=fine --max-time=1s --output=r.json -- sh -c 'sleep $NAP'
    holds r.json '[.cases[].status] == ["timeout", "ok"]'
}

@test "--conclude follows a timeout, a memory limit and Ctrl-C" {
    local steps=(--prepare='echo >>prepared' --conclude='echo >>concluded')
    exits 3 exec "${ONCE[@]}" "${steps[@]}" --timeout=200ms -- sleep 60
    exits 3 exec "${ONCE[@]}" "${steps[@]}" --memory-limit=20M -- perl -e '$a = "x" x 5e7; sleep 60'
    set -m
    "$GCBENCH" exec "${ONCE[@]}" "${steps[@]}" -- sh -c 'touch started; sleep 60' >/dev/null 2>&1 3>&- &
    driver=$!
    wait_until test -e started
    kill -INT "$driver"
    wait "$driver" || true
    [[ $(wc -l <prepared) -eq 3 && $(wc -l <concluded) -eq 3 ]]
}

@test "a gate calls its sides by their labels" {
    exits 4 gate --baseline=system:as=today --candidate=jemalloc:as=tomorrow --max-rounds=1 -- true
    contains "$output" "tomorrow (candidate) against today (baseline)"
}
