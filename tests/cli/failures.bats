#!/usr/bin/env bats
# shellcheck disable=SC2154,SC2016
load common

@test "each failure marks its case, says why, and the others go on" {
    exits 3 --preset=0xbench --forks=2 --timeout=2s --output=r.json \
        --alloc="$MOCKS/crashing.so,$MOCKS/hanging.so,$MOCKS/corrupting.so,bdwgc:heap=2M,system"
    holds r.json '[.cases[].status] == ["crashed", "timeout", "invalid", "oom", "ok"]'
    holds r.json '.complete and [.cases[].forks | length] == [1, 1, 1, 1, 2]'
    holds r.json 'all(.cases[:4][]; .summary.wall_ns.mean == null)'
    contains "$output" "mock: giving up"
    contains "$output" "long-lived array was damaged"
    [[ $(LC_ALL=C.UTF-8 wc -L <<<"$output") -le 80 ]]
}

@test "crashing at load, exiting early and returning NULL are failures too" {
    exits 3 "${TINY[@]}" --output=r.json \
        --alloc="$MOCKS/crashing_at_load.so,$MOCKS/quitting.so,$MOCKS/exhausted.so"
    holds r.json '[.cases[].status] == ["crashed", "crashed", "oom"]'
}

@test "a damaged pointer is invalid, not a crash" {
    exits 3 "${TINY[@]}" --alloc="$MOCKS/auditing.so:env=MOCK_DAMAGE=7" --output=r.json
    holds r.json '.cases[0].status == "invalid"'
}

@test "--memory-limit judges resident memory, however brief the peak" {
    exits 3 --alloc=system --live=256K,16M --memory-limit=8MB --forks=1 --output=r.json
    holds r.json '[.cases[].status] == ["ok", "over-limit"]'
    exits 3 --alloc=system "${TINY[@]}" --memory-limit=500K --output=r.json
    holds r.json '.cases[0].status == "over-limit"'
}

@test "--fail-fast stops at the first failure" {
    exits 3 --alloc="system,$MOCKS/crashing.so" "${TINY[@]}" --fail-fast --output=r.json
    holds r.json '(.complete | not) and ([.cases[].forks[]] | length) <= 2'
}

stop_long_run() {
    "$GCBENCH" --alloc=system,bdwgc --preset=0xbench --forks=100000 --output=r.json >out 3>&- &
    driver=$!
    wait_until jq -e '[.cases[].forks[]] | length > 2' r.json
    kill "-$1" "$driver"
    status=0
    wait "$driver" || status=$?
    [[ $status -eq $2 ]]
    holds r.json '(.complete | not) and all(.cases[].forks[]; .status == "ok")'
    "$GCBENCH" report r.json | grep -q "incomplete"
}

@test "SIGINT reports and saves the finished forks" {
    stop_long_run INT 130
    grep -q '^bdwgc ' out
}

@test "SIGTERM reports and saves the finished forks" {
    stop_long_run TERM 143
}

@test "SIGKILL leaves a valid file of finished forks" {
    stop_long_run KILL 137
}

@test "no worker outlives the driver, even under two wrappers" {
    printf '#!/bin/sh\n"$@"\n' >outer
    printf '#!/bin/sh\ncase "$*" in *workload=*) echo $$ >pid;; esac\nexec "$@"\n' >inner
    chmod +x outer inner
    "$GCBENCH" --alloc="$MOCKS/hanging.so" --wrapper="./outer ./outer ./inner" 3>&- &
    driver=$!
    wait_until test -s pid
    kill -KILL "$driver"
    wait_until is_gone "$(<pid)"
}

@test "a full disk is an error, and costs no other output" {
    ln -s /dev/full full.json
    exits 3 --alloc=pool "${TINY[@]}" --forks=1 --output=full.json --output=r.json
    rm full.json
    contains "$stderr" "full.json: No space left"
    holds r.json '.complete'
    run -3 bash -c '"$0" report r.json >/dev/full' "$GCBENCH"
    cp r.json before.json
    run -3 bash -c 'ulimit -f 1; "$0" --alloc=pool --live=64K --output=r.json >/dev/null' "$GCBENCH"
    cmp r.json before.json
    [[ -z $(find . -name '*.tmp') ]]
}

# bats test_tags=wide
@test "under --max-time, the allocator that hangs is named and the others are measured" {
    exits 3 exec --alloc=system:env=NAP=600:as=stuck,system:env=NAP=0:as=fine --max-time=1s --output=r.json -- sh -c 'sleep $NAP'
    holds r.json '[.cases[].status] == ["timeout", "ok"]'
}
