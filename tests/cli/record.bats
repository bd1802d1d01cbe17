#!/usr/bin/env bats
# shellcheck disable=SC2154,SC2016
load common

replays() {
    exits 0 --trace="$1" --alloc=mimalloc --forks=1 --output=r.json
}

@test "a threaded program's trace replays with its own count and peak" {
    # One arena, so that an address that one thread frees soon goes to another.
    exits 0 record --output=t.trace -- env GLIBC_TUNABLES=glibc.malloc.arena_max=1:glibc.malloc.tcache_count=0 "$BUILD/programs/relay"
    replays t.trace
    # 4 * (2 * 50,000 + 1,000) calls, and 4 * 1,000 * 2,500 bytes; and a little of env's and libc's.
    holds r.json '.cases[0] | .trace.threads == 5 and (.forks[0] | (.iterations[0].ops - 404000 | . >= 0 and . < 500) and
        (.peak_live_bytes - 1e7 | . >= 0 and . < 1e5))'
}

@test "a program keeps the malloc that it is linked to, also from a script" {
    compile tied '#include <stdlib.h>
        void *mallocx(size_t, int); void dallocx(void *, int); size_t malloc_usable_size(void *);
        int main(void) { for (int i = 0; i < 1000; i++) {
            void *block = mallocx(1 << 21, 0);
            if (malloc_usable_size(block) != 1 << 21) return 1;
            dallocx(block, 0);
            free(malloc(777));
        } }' -fno-builtin -l:libjemalloc.so.2
    for command in ./tied "sh -c ./tied;true"; do
        # shellcheck disable=SC2086 # It is several words.
        exits 0 record --output=t.trace -- $command
        [[ $(grep -c 'malloc .* 2097152$' t.trace) -eq 1000 ]]
        [[ $(grep -c 'malloc .* 777$' t.trace) -eq 1000 ]]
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
    run bash -c 'ulimit -f 8000; "$@"' - "$GCBENCH" record --output=t.trace -- "$BUILD/programs/relay"
    [[ $status -eq 3 && $output == *"File too large"*"can be replayed"* ]]
    replays t.trace
    exits 3 record --output=/dev/full -- "$BUILD/programs/relay"
    contains "$stderr" "No space left"
}

@test "Ctrl-C or a crash keeps the trace so far, and SIGKILL the old one" {
    run timeout --foreground --preserve-status -s INT 0.4 "$GCBENCH" record --output=t.trace -- "$BUILD/programs/grower" thread
    [[ $status -eq 130 ]]
    replays t.trace
    rm t.trace
    exits 3 record --output=t.trace -- perl -e 'my @a = map { "x" x 100 } 1 .. 5000; kill 9, $$'
    contains "$stderr" "the program failed"
    replays t.trace
    holds r.json '.cases[0].forks[0].iterations[0].ops > 5000'
    cp t.trace before
    run timeout --foreground -s KILL 0.3 "$GCBENCH" record --output=t.trace -- "$BUILD/programs/grower"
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
    run -3 bash -c 'ulimit -f 8000; "$@"' - "$GCBENCH" record --output=t.trace -- "$BUILD/programs/relay"
    cmp t.trace before
}

@test "a process of another user is recorded after a fork, and is a failure after an exec" {
    [[ $(id -u) -eq 0 ]] || skip "only root can become another user"
    compile dropper '#include <stdlib.h>
        #include <sys/wait.h>
        #include <unistd.h>
        int main(int argc, char **argv) {
            if (setuid(65534)) return 1;
            if (argc > 1) return execl("/bin/true", "true", (char *)0);
            if (fork()) return wait(0) < 0;
            for (int i = 0; i < 1000; i++) free(malloc(777));
        }' -fno-builtin
    exits 3 record --output=t.trace -- ./dropper exec
    contains "$stderr" "true was started as another user"
    [[ ! -e t.trace ]]
    exits 0 record --output=t.trace -- ./dropper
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
    compile parent '#include <stdlib.h>
        #include <sys/wait.h>
        #include <unistd.h>
        int main(int argc, char **argv) { for (int i = 0; i < 200; i++) {
            if (!fork()) { for (int j = 0; j < 20; j++) malloc(500); return 0; }
            void *reply = malloc(2000);
            if (wait(0) > 0 && argc == 1) free(reply);
        } }' -w -fno-builtin
    exits 0 record --output=t.trace -- ./parent
    exits 0 soak --trace=t.trace --alloc=system --duration=700ms
    exits 0 record --output=t.trace -- ./parent leaks
    exits 1 soak --trace=t.trace --alloc=system --duration=700ms
}
