#!/usr/bin/env bats
# When two copies of a user's program may be alive at once, and what they then get.
# shellcheck disable=SC2154,SC2016,SC2030,SC2031
# bats file_tags=wide,sanitized
load common

RACE=(exec "--alloc=system,system:as=again" --output=r.json)
WORK='$x += $_ for 1 .. 2e5'

# --interleave would go on until the ratio is known; this ends at the first run in turns.
until_turns() {
    "$GCBENCH" "${RACE[@]}" "$@" >out 2>&1 3>&- &
    driver=$!
    wait_until jq -e '.complete or (.cases[0].interleavings[0].runs | length) > 0' r.json
}

finish() {
    kill "$driver" 2>/dev/null || true
    wait_until is_gone "$driver"
}

# shares TEXT OPTION... expects the watch to find that, and no run in turns.
# Whole forks cannot settle a race at this confidence before it tries turns.
shares() {
    local text=$1
    shift
    "$GCBENCH" "${RACE[@]}" --interleave --confidence=99.9999 "$@" >out 2>&1 3>&- &
    driver=$!
    wait_until jq -e '.complete or .cases[0].shares' r.json
    finish
    contains "$(<out)" "Whole forks were used for the program, since a run of it $text"
    holds r.json 'all(.cases[]; .interleavings == null and .status == "ok")'
    rm r.json
}

@test "a program that only reads, and writes what is its own, takes turns by default" {
    echo data >input
    until_turns --confidence=99.9999 --prepare='cp input @DIR@/copy' -- perl -e 'open I, "<input" or die; open O, ">>@DIR@/copy" or die;
        flock O, 2; rename "@DIR@/copy", "@DIR@/moved" or die; open N, ">/dev/null"; open T, "+>", undef or die; print STDERR 1;'"${WORK/2e5/1e6}"
    finish
    holds r.json '.cases[0] | .shares == null and (.interleavings[0] | .rival == "again" and (.runs | length) > 0)'
    [[ -z $(compgen -G 'gcbench-*') ]]
}

@test "so does one that makes a temporary folder, or removes a file that is not there" {
    until_turns --confidence=99.9999 --check-output -- sh -c 'seq 3; rm -f missing; folder=$(mktemp -d); perl -e "$0"; rmdir "$folder"' "${WORK/2e5/2e6}"
    finish
    holds r.json '.cases[0] | .shares == null and (.interleavings[0].runs | length) > 0'
}

@test "a script that waits only for a CPU takes turns, and one that sleeps does not" {
    local cpu
    cpu=$(awk '/^Cpus_allowed_list/ { print $2 + 0 }' /proc/self/status)
    taskset -c "$cpu" timeout 60 sh -c 'while :; do :; done' 3>&- &
    local rival=$!
    until_turns --cpus="$cpu" --interleave --confidence=99.9999 -- sh -c 'perl -e "$0"; true' "${WORK/2e5/4e6}"
    finish
    kill "$rival"
    holds r.json '(.cases[0].interleavings[0].runs | length) > 0'
    run "$GCBENCH" "${RACE[@]}" --interleave --max-time=4s -- sh -c 'perl -e "$0"; sleep 0.1' "$WORK"
    contains "$output" "a side sleeps or waits"
}

@test "one that appends, renames or locks takes no turns, nor one whose child does" {
    touch lock a
    shares "writes to $PWD/log; a path under @DIR@" -- perl -e 'open L, ">>log";'"$WORK"
    shares "renames $PWD/a" -- perl -e 'rename "a", "a";'"$WORK"
    shares "takes a lock on $PWD/lock" -- perl -e 'open L, "<lock"; flock L, 6 or die;'"$WORK"
    shares "writes to $PWD/pid" -- perl -MFcntl -e 'sysopen P, "pid", O_CREAT | O_EXCL | O_RDWR or die; unlink "pid";'"$WORK"
    shares "writes to $PWD/log" -- sh -c 'ln -s "$PWD/log" @DIR@/link; env -i sh -c "echo >>@DIR@/link"; perl -e "$0"' "$WORK"
}

@test "a step that shares or needs privileges runs only beside whole forks" {
    shares "writes to $PWD/log" --conclude='echo >>log' -- perl -e "$WORK"
    cp /bin/true privileged
    chmod u+s privileged
    shares "starts $PWD/privileged, whose privileges" --prepare=./privileged -- perl -e "$WORK"
}

@test "nor one that reads a FIFO, or makes a call that is not known to be harmless" {
    mkfifo queue
    shares "reads from $PWD/queue" -- perl -MFcntl -e 'sysopen Q, "queue", O_RDONLY | O_NONBLOCK or die;'"$WORK"
    shares "makes system call" -- perl -e 'msgrcv 0x7ffffff0, $m, 8, 0, 04000;'"$WORK"
}

@test "nor one that binds a fixed port, or reaches a server" {
    local port
    "$GCBENCH" exec --alloc=system --forks=1 -- sh -c 'echo @PORT@ >port' >/dev/null 2>&1
    port=$(<port)
    shares "binds port $port; @PORT@" -- perl -MSocket -e 'socket S, AF_INET, SOCK_STREAM, 0; bind S, sockaddr_in(shift, INADDR_LOOPBACK);'"$WORK" "$port"
    redis-server --port 0 --unixsocket redis.sock --save '' >/dev/null 3>&- &
    local server=$! status=0
    wait_until redis-cli -s redis.sock ping
    (shares "connects to $PWD/redis.sock" -- sh -c 'redis-cli -s redis.sock incr n; perl -e "$0"' "${WORK/2e5/2e6}") || status=1
    kill "$server"
    ((status == 0))
}

@test "a program that writes in one run of twenty never does so beside a copy, and loses no write" {
    local seed ended=0
    for seed in 1 2 3 4 5 6 7 8; do
        rm -f journal
        exits 0 exec --alloc=system,system:as=b,system:as=c --interleave=2ms --confidence=99.9999 --max-time=1500ms \
            --seed=$seed --score='wrote:lower:wrote ([0-9])' --metric=time --output=r.json -- "$PROGRAMS/seldom" journal
        touch journal
        run ! grep -v alone journal
        holds r.json '([.cases[].forks[].scores.wrote - 1] | add) == $lines' --argjson lines "$(wc -l <journal)"
        if jq -e '.cases[0].shares' r.json; then ended=$((ended + 1)); fi
    done
    ((ended > 0))
}

@test "a race takes turns on a kernel with more CPUs than a cpu_set_t holds" {
    "$PROGRAMS/many_cpus" "$GCBENCH" --alloc=system,system:as=again --live=1M --interleave --confidence=99.9999 \
        --max-time=2s --output=r.json
    holds r.json 'all(.cases[]; .status == "ok") and .cases[0].interleavings != null'
}

@test "a score that a program times itself never comes from a run in turns" {
    exits 0 "${RACE[@]}" --max-time=500ms --score='t:lower:([0-9]+)' -- perl -e "$WORK"'; print 100 + rand 100 | 0'
    holds r.json 'all(.cases[]; .interleavings == null) and (.cases[0].forks | length) > 3'
}

@test "each fork has a port and an empty folder of its own, the same in all its commands" {
    exits 0 exec --alloc=system --forks=2 --prepare='ls -A @DIR@ >>found; echo @PORT@ >@DIR@/port' --conclude='echo @DIR@ >>folders' -- \
        sh -c '[ "$(cat "$0/port")" = "$1" ] && [ "$1" -gt 1023 ] && [ "$2" = a@b@ ]' @DIR@ @PORT@ a@b@
    [[ ! -s found && $(sort -u folders | wc -l) -eq 2 && ! -e $(head -1 folders) ]]
}

@test "servers with @PORT@ take turns, and killing gcbench leaves none of them stopped" {
    RACE[1]=--alloc=jemalloc,jemalloc:as=again
    until_turns --confidence=99.9999 --load='redis-benchmark -p @PORT@ -t set -n 20000 -P 16 -q' -- \
        sh -c 'exec redis-server --bind 127.0.0.1 --port @PORT@ --save "" --dbfilename "$0" --set-proc-title no' "mark$$"
    kill -KILL "$driver"
    holds r.json '.cases[0].interleavings[0].runs[0] | .wall_ns > 0 and .rival_wall_ns > 0 and .cpu_ns > 0'
    wait_until bash -c '! pgrep -f "redis-server.*[m]ark$0"' $$
}
