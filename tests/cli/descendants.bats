#!/usr/bin/env bats
# shellcheck disable=SC2154,SC2016
load common

# It leaves the session, and is orphaned.
DAEMON='setsid sh -c "echo \$\$ >>pids; exec sleep 30" & until [ -s pids ]; do sleep 0.01; done'

daemons_are_gone() {
    local pid
    while read -r pid; do is_gone "$pid" || return; done <pids
    rm pids
}

@test "shared pages count once, whether or not the kernel lists children" {
    exits 0 exec --alloc=system --forks=1 --output=r.json -- "$PROGRAMS/family"
    holds r.json '.cases[0].forks[0].peak_rss_bytes / 1048576 | . > 32 and . < 37'
    LD_PRELOAD=$MOCKS/childless.so exits 0 exec --alloc=system --forks=1 --output=r.json -- "$PROGRAMS/family" write
    holds r.json '.cases[0].forks[0].peak_rss_bytes / 1048576 | . > 160 and . < 166'
}

@test "a daemon ends with its run, however that ends, and nothing else does" {
    sleep 30 3>&- &
    local bystander=$!
    exits 0 exec --alloc=system --forks=1 -- sh -c "$DAEMON"
    daemons_are_gone
    exits 3 exec --alloc=system --timeout=300ms -- sh -c "$DAEMON; sleep 30"
    daemons_are_gone
    for signal in INT KILL; do
        "$GCBENCH" exec --alloc=system -- sh -c "$DAEMON; sleep 30" 3>&- &
        driver=$!
        wait_until test -s pids
        kill "-$signal" "$driver"
        wait_until daemons_are_gone
    done
    kill "$bystander"
}

@test "the CPU time of a daemon that is still running counts" {
    exits 0 exec --alloc=system --forks=1 --output=r.json -- sh -c \
        'setsid perl -e "1 until (times)[0] >= 0.2; open F, q(>done); sleep 30" & until [ -e done ]; do sleep 0.05; done'
    holds r.json '.cases[0].summary.cpu_ns.mean >= 2e8'
}

@test "a script may signal its own group" {
    exits 0 exec --alloc=system --forks=2 -- sh -c 'trap "" TERM; kill 0'
}

@test "warm-up stays out of the peak" {
    exits 0 exec --alloc=system --forks=1 --warmup=1 --output=r.json -- \
        perl -e 'exit if -e "warm"; open F, ">warm"; $a = "x"; $a x= 60e6; select undef, undef, undef, 0.1'
    holds r.json '.cases[0].forks[0].peak_rss_bytes < 20e6'
}

# A kernel with no memory left may kill these right after the program.
@test "a killed keeper, guard or launcher is reported as a kill" {
    for generations in 1 2 3; do
        exits 3 exec --alloc=system --forks=1 --output=r.json -- sh -c '
            ancestor=$$
            for _ in $(seq "$0"); do read -r _ _ _ ancestor _ <"/proc/$ancestor/stat"; done
            grep -qx launcher "/proc/$ancestor/comm" && kill -KILL "$ancestor" && sleep 5' "$generations"
        holds r.json '.cases[0].message | startswith("killed by signal 9")'
    done
}

@test "memory is still read once a program's first thread has left" {
    exits 0 exec --alloc=system --forks=1 --ready='test -e up' --load=true --output=r.json -- "$PROGRAMS/leaver"
    holds r.json '.cases[0].forks[0] | all(.peak_rss_bytes, .kept_rss_bytes; . / 1048576 | . > 40 and . < 45)'
}

# bats test_tags=wide
@test "work that a script leaves in the background is waited for and counted" {
    exits 0 exec "${ONCE[@]}" -- sh -c '("$0" 200; touch finished) &' "$PROGRAMS/spinner"
    [[ -e finished ]]
    holds r.json '.cases[0].forks[0].iterations[0] | .wall_ns > 2e8 and .cpu_ns > 2e8'
}

# bats test_tags=wide
@test "a script that only starts a daemon is not ranked" {
    exits 3 exec --alloc=system,jemalloc --forks=1 -- sh -c 'sleep 60 &'
    contains "$output" "give --load"
}

# bats test_tags=wide
@test "a program that discards its children's figures gets no CPU time" {
    exits 0 exec "${ONCE[@]}" -- perl -e '$SIG{CHLD} = "IGNORE"; fork or exit; wait'
    holds r.json '.cases[0].forks[0].iterations[0].cpu_ns == null'
    contains "$stderr" "ignores SIGCHLD"
}

# bats test_tags=wide
@test "the peak of a crowd of brief workers is their sum" {
    exits 0 exec "${ONCE[@]}" -- "$PROGRAMS/crowd"
    holds r.json '.cases[0].forks[0].peak_rss_bytes / 1048576 | . > 225 and . < 260'
}
