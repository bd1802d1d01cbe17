#!/usr/bin/env bats
# shellcheck disable=SC2154,SC2016
load common

faulty() {
    echo "worker:run='$ROOT/tests/mocks/worker.sh' $1 '$BUILD/libexec/worker-pool':as=$1"
}

@test "a command that speaks the protocol is ranked beside the others" {
    exits 0 "${TINY[@]}" --alloc="system,$(faulty none)" --forks=2 --iterations=2 --output=r.json
    holds r.json '.cases[1] | .status == "ok" and .relative.ratio > 0'
}

@test "a worker that misbehaves gets a status and its cause, even alone" {
    while read -r fault expected cause; do
        exits 3 "${TINY[@]}" --alloc="$(faulty "$fault")" --iterations=2 --output=r.json
        holds r.json '.cases[0] | .status == $status and .summary.wall_ns == null' --arg status "$expected"
        contains "$output" "$cause"
    done <<'END'
no-checksum invalid sent no checksum
wrong-checksum invalid its checksum is 0123456789abcdef
no-ops invalid sent no ops
wrong-ops invalid allocations in 1 pass
too-fast invalid no machine can do
too-slow invalid lived for only
other-phases invalid phase 1 is 'warm 10'
lazy invalid 1 measured iterations, where 0 and 2
newer invalid speaks version 2
always-newer invalid speaks version 2
damaged invalid no such kind of record
flood invalid a million records
always-flood-of-iterations invalid more than 1002
silent crashed ended before its work was done
END
}

@test "a worker that stalls, or never ends a line, is ended while the others go on" {
    exits 3 "${TINY[@]}" --alloc="system,$(faulty stalling),$(faulty endless-line)" --forks=1 --timeout=500ms --output=r.json
    holds r.json '[.cases[].status] == ["ok", "timeout", "invalid"]'
}

@test "a worker that is held up outside its iterations is believed, unless its times are in another unit" {
    exits 3 --live=256K --alloc="$(faulty held-up),$(faulty microseconds)" --forks=1 --output=r.json
    holds r.json '[.cases[].status] == ["ok", "invalid"] and (.cases[1].message | contains("is in nanoseconds"))'
}

@test "what is no worker is refused before anything runs" {
    refuses "sent no 'hello' record" --alloc=worker:run=true
    refuses "cannot start ./absent" --alloc=worker:run=./absent
    refuses "worker:run=./my-worker" --alloc=worker
    refuses "put anything more in a script" --alloc='worker:run=a | b'
}

@test "a worker's own keys are checked, swept and tuned" {
    spec="worker:run='$BUILD/libexec/worker-copying'"
    exits 0 "${TINY[@]}" --alloc="$spec:heap=1MB:nursery=16K,64k" --forks=1 --output=r.json
    holds r.json '[.cases[].allocator.effective.nursery] == ["16384", "65536"]'
    holds r.json '.cases[0].allocator.label == "copying:heap=1MB:nursery=16K"'
    refuses "name it as worker:run=" --alloc="$BUILD/libexec/worker-copying"
    refuses "did you mean nursery" --alloc="$spec:nursry=1M"
    refuses "the limits are 1 to" --alloc="$spec:stress=0"
    exits 0 tune --live=512K --alloc="$spec" --memory-limit=12M --max-time=3s --output=r.json
    holds r.json 'any(.cases[].allocator.settings; .nursery and .heap)'
}

@test "check-worker passes a real collector, and says what is wrong with a faulty worker" {
    exits 0 check-worker -- "$BUILD/libexec/worker-copying"
    contains "$output" "declined two teams"
    contains "$output" "ok a heap that is too small"
    exits 1 check-worker -- "$ROOT/tests/mocks/worker.sh" lazy "$BUILD/libexec/worker-pool"
    contains "$output" "ok classic ok binary-trees"
    contains "$output" "WRONG warm-up and iterations"
    exits 1 check-worker --timeout=300ms -- "$ROOT/tests/mocks/worker.sh" stalling "$BUILD/libexec/worker-pool"
    [[ $(grep -c WRONG <<<"$output") -eq 1 ]]
    exits 1 check-worker -- true
    refuses "needs a command" check-worker
}

# bats test_tags=wide
@test "check-worker gives up on a collector that spins in too small a heap" {
    exits 1 check-worker -- bash "$ROOT/tests/mocks/worker.sh" spinning "$BUILD/libexec/worker-copying"
    [[ $output =~ "WRONG     a heap that is too small: it was still running after "[0-9.]+" s;" ]]
    ((SECONDS < 60))
}
