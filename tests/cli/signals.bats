#!/usr/bin/env bats
# shellcheck disable=SC2154,SC2016
# bats file_tags=wide,sanitized
load common

# In a process group of its own, as a shell with job control would start it.
start() {
    set -m
    "$GCBENCH" "$@" >out 2>err 3>&- &
    driver=$!
    set +m
}

is_stopped() {
    [[ $(ps -o stat= -p "$1") == T* ]]
}

# Sets $sides to the two workers, at a moment when one of them is stopped.
catch_turns() {
    sides=$(pgrep -P "$driver") && [[ $(wc -l <<<"$sides") -eq 2 ]] &&
        pgrep -P "$driver" -r T
}

# At the usual confidence, the race can be over before a turn is caught.
start_turns() {
    start --alloc=system,system:as=again --live=4M --interleave=5ms --confidence=99.9 \
        --max-time=20s --output=r.json
    wait_until catch_turns
}

sides_are_gone() {
    local side
    for side in $sides; do is_gone "$side" || return; done
}

@test "Ctrl-C and SIGKILL leave no stopped side behind" {
    for signal in INT KILL; do
        start_turns
        kill "-$signal" "$driver"
        wait_until is_gone "$driver"
        wait_until sides_are_gone
    done
}

@test "Ctrl-Z leaves no stopped side behind, and the race goes on after it" {
    start_turns
    kill -TSTP "$driver"
    wait_until is_stopped "$driver"
    wait_until sides_are_gone
    kill -CONT "$driver"
    wait_until catch_turns
    kill -INT "$driver"
    wait_until is_gone "$driver"
    holds r.json 'all(.cases[]; .status == "ok")'
}

@test "a side that crashes in its turn fails its own case, and ends the other" {
    exits 3 --alloc="system,$MOCKS/fragile.so" --live=1M --interleave=1ms --output=r.json
    holds r.json '[.cases[].status] == ["ok", "crashed"]'
    run pgrep -r T -f "library=$MOCKS/fragile.so"
    [[ $status -eq 1 ]]
}

# bats test_tags=clock
@test "Ctrl-Z stops a program and the clock, and the fork is run again" {
    start exec --alloc=system --forks=1 --timeout=1s --output=r.json -- \
        perl -e 'open F, ">>", "runs"; print F "$$\n"; close F; select undef, undef, undef, 0.1 for 1 .. 4'
    wait_until test -s runs
    kill -TSTP "$driver"
    wait_until is_stopped "$(<runs)"
    sleep 1.5
    kill -CONT "$driver"
    wait_until is_gone "$driver"
    [[ $(wc -l <runs) -eq 2 ]]
    holds r.json '.cases[0] | .status == "ok" and (.forks | length) == 1'
}

@test "Ctrl-C works while a FIFO has no other end" {
    mkfifo pipe.json
    for waiting in --output=pipe.json --trace=pipe.json; do
        run timeout --foreground --preserve-status -k 5 -s INT 0.3 "$GCBENCH" --alloc=system "$waiting"
        [[ $status -eq 130 ]]
    done
    run timeout --foreground --preserve-status -k 5 0.3 "$GCBENCH" report pipe.json
    [[ $status -eq 143 ]]
}

@test "--max-time ends a fork that outlasts it, in every command" {
    local command pids=()
    for command in "exec --forks=2" "exec" "tune" "gate --baseline=system --candidate=system" "gate --baseline=system --calibrate"; do
        # shellcheck disable=SC2086 # Each is several words.
        timeout 20 "$GCBENCH" $command --max-time=1ms -- sleep 60 >/dev/null 2>"err-${#pids[@]}" 3>&- &
        pids+=($!)
    done
    for i in "${!pids[@]}"; do
        status=0
        wait "${pids[i]}" || status=$?
        [[ $status -eq 4 ]]
        contains "$(<"err-$i")" "--max-time ran out"
    done
}

@test "Ctrl-Z stops a soak and its clock" {
    start soak --alloc=system --workload=churn --live=256K --duration=1500ms --output=r.json
    wait_until pgrep -P "$driver" -f soak-ns=1500
    sleep 0.3
    kill -TSTP "$driver"
    wait_until pgrep -P "$driver" -r T
    sleep 2
    kill -CONT "$driver"
    wait_until is_gone "$driver"
    # With the stop in it, one gap between readings would be two seconds.
    holds r.json '.cases[0].forks[0].vitals | map(.at_ns) | [.[1:], .[:-1]] | transpose |
        map(select(all) | .[0] - .[1]) | length > 20 and max < 2e9'
}
