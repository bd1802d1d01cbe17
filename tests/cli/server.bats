#!/usr/bin/env bats
# shellcheck disable=SC2154,SC2016
load common

# Redis 8 runs on jemalloc only.
REDIS=(redis-server --port 0 --unixsocket redis.sock --save '' --pidfile redis.pid)
REDIS_ON_PORT=(redis-server --bind 127.0.0.1 --port @PORT@ --save '')
READY='--ready=redis-cli -s redis.sock ping'
LOAD='redis-benchmark -s redis.sock -t set -n 20000 -r 1000000 -d 1000 -P 16 -q'

@test "--prepare and --conclude go around each run, untimed, and on the system's malloc" {
    exits 0 exec --alloc=mimalloc --forks=2 --warmup=1 --output=r.json --prepare='sleep 0.2; echo "p$LD_PRELOAD" >>log' \
        --conclude='echo c >>log' -- sh -c 'echo r >>log'
    [[ $(xargs <log) == "p r c p r c p r c p r c" ]]
    holds r.json 'all(.cases[0].forks[]; .elapsed_ns - ([.iterations[].wall_ns] | add) >= 4e8)'
    exits 3 exec --alloc=system --prepare='echo "no disk"; exit 5' -- true
    contains "$output" "--prepare exited with status 5: no disk"
    exits 3 exec --alloc=system --conclude='touch cleaned' -- false
    [[ -e cleaned ]]
}

@test "Redis is measured under its load, and its figures are those that it gives itself" {
    exits 0 exec --alloc=jemalloc,jemalloc:narenas=1 --forks=1 --output=r.json "$READY" \
        --load="$LOAD"'; pid=$(cat redis.pid); grep VmHWM /proc/$pid/status >>peaks; redis-cli -s redis.sock info cpu >cpu' -- "${REDIS[@]}"
    contains "$output" "Kept RSS"
    holds r.json '[([.cases[].forks[0].peak_rss_bytes] | sort), ($kib | sort)] | transpose | all(.[0] / 1024 / .[1] - 1 | fabs < 0.05)' \
        --slurpfile kib <(tr -cd '0-9\n' <peaks)
    holds r.json 'all(.cases[].forks[0]; .kept_rss_bytes > 20e6 and .iterations[0].cpu_ns > 5e6)'
    holds r.json '[.cases[].forks[0]] | max_by(.order).iterations[0].cpu_ns / 1e9 <= ($used | add)' \
        --slurpfile used <(sed -n 's/^used_cpu_\(sys\|user\)://p' cpu)
    [[ ! -e redis.pid ]] # It was asked to stop, and so removed this itself.
}

@test "a server that daemonises is followed, with or without --ready" {
    exits 0 exec --alloc=jemalloc --forks=1 --output=r.json --load="$LOAD; cp redis.pid was.pid" -- "${REDIS[@]}" --daemonize yes
    holds r.json '.cases[0].forks[0].peak_rss_bytes > 20e6'
    is_gone "$(<was.pid)"
}

@test "a server that dies or never gets ready fails its case, with the end of its output" {
    exits 3 exec --alloc=jemalloc "$READY" --load=true -- "${REDIS[@]}" --no-such-option
    contains "$output" "the server exited with status 1 before it was ready"
    contains "$output" "no-such-option"
    exits 3 exec --alloc=system --timeout=400ms --ready='echo refused; false' --load=true -- sh -c 'echo "still loading"; sleep 30'
    contains "$output" "was not ready after 0.3 s"
    contains "$output" "refused); its output ends: still loading"
    exits 3 exec --alloc=jemalloc "$READY" --load='kill -KILL "$(cat redis.pid)"; sleep 30' -- "${REDIS[@]}"
    contains "$output" "killed by signal 9 (Killed) under its load"
    exits 3 exec --alloc=system --ready=true --load='echo "no route"; exit 2' -- sleep 30
    contains "$output" "the load exited with status 2; its output ends: no route"
    exits 3 exec --alloc=system --ready=no-such-client --load=true -- sleep 30
    contains "$output" "--ready cannot be run"
    refuses "--ready is for a server" exec --ready=true -- true
}

@test "SIGKILL of the driver leaves neither server nor load" {
    "$GCBENCH" exec --alloc=jemalloc "$READY" --load='echo $$ >load.pid; exec sleep 30' -- "${REDIS[@]}" --daemonize yes 3>&- &
    driver=$!
    wait_until test -s load.pid
    kill -KILL "$driver"
    wait_until is_gone "$(<load.pid)"
    wait_until is_gone "$(<redis.pid)"
}

@test "a C program is not told to drop the operator new of the malloc that it is linked to" {
    compile linked '#include <stdlib.h>
        int main(void) { free(malloc(1)); }' -fno-builtin -Wl,--no-as-needed -l:libjemalloc.so.2
    exits 0 exec --alloc="$MOCKS/padded.so" --forks=1 --output=r.json -- ./linked
    holds r.json 'all(.warnings[]; .code != "operator-new")'
}

# bats test_tags=wide
@test "a server that ignores SIGTERM is killed, and one that gets no work is doubted" {
    exits 0 exec --alloc=system --forks=1 --ready='test -s pid' --load='sleep 0.2' -- \
        perl -e '$SIG{TERM} = "IGNORE"; open F, ">pid"; print F $$; close F; sleep 60'
    is_gone "$(<pid)"
    contains "$stderr" "next to no work"
}

# bats test_tags=wide
@test "gate --metric=cpu catches a malloc that burns CPU on a thread of its own" {
    exits 1 gate --baseline=system --candidate="$MOCKS/burning.so" --metric=cpu \
        --load='redis-cli -p @PORT@ -r 300 -i 0.001 incr n' -- perl -MIO::Socket -e '
        $client = IO::Socket::INET->new(LocalAddr => "127.0.0.1:@PORT@", Listen => 1)->accept;
        print $client ":1\r\n" while sysread $client, $_, 99; sleep'
}

# bats test_tags=wide
@test "gate --metric=kept-rss catches one that never returns memory" {
    exits 1 gate --baseline=jemalloc:dirty_decay_ms=0 --candidate=jemalloc:dirty_decay_ms=-1 --metric=kept-rss --output=r.json \
        --load='redis-benchmark -p @PORT@ -t set -n 40 -r 1000000 -d 400000 -c 1 -q
            redis-cli -p @PORT@ --scan | xargs redis-cli -p @PORT@ del' -- "${REDIS_ON_PORT[@]}"
    holds r.json '.comparisons[0] | .candidate - .baseline > 12e6'
}

# bats test_tags=wide
@test "a server's kept RSS is read once it has stopped falling" {
    exits 0 exec "${ONCE[@]}" --ready='test -e up' --load=true -- "$PROGRAMS/shrinker"
    holds r.json '.cases[0].forks[0].kept_rss_bytes < 4e6'
}
