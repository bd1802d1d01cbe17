#!/usr/bin/env bats
# shellcheck disable=SC2154,SC2016
load common

BRIEF=(--workload=serve --live=128K --rate=2000 --span=50ms)

# bats test_tags=sanitized
@test "serve has one checksum on every backend, and times each request of a pass that lasts its span" {
    exits 0 "${BRIEF[@]}" --alloc=system,bdwgc,copying:stress=97,tlsf --forks=1 --output=r.json --output=r.html
    holds r.json '.metric == "latency" and [.cases[].label] == ["system", "bdwgc", "copying:stress=97", "tlsf", "pool"] and
        ([.cases[].forks[0].checksum] | unique | length) == 1'
    holds r.json 'all(.cases[].forks[0].iterations[-1]; ([.requests[].count] | add) == 100 and .ops == 4200 and .wall_ns >= 50e6)'
    holds r.json 'all(.cases[].summary; [.request_p50_ns, .request_p99_ns, .request_p999_ns, .request_max_ns | .mean] | . == sort and .[0] > 0)'
    contains "$output" "2,000 requests a second"
    contains "$output" "Allocator p50 p99 p99.9 Max CPU Peak RSS"
    contains "$stderr" "a fork has only 100 requests"
    grep -q "Time from when it was due" r.html
}

@test "the time spent waiting for a request is not in the CPU time" {
    exits 0 "${BRIEF[@]}" --span=200ms --threads=2 "${ONCE[@]}"
    holds r.json '.cases[0].forks[0].iterations[-1] | ([.requests[].count] | add) == 800 and .cpu_ns < 40e6'
}

@test "one that cannot keep up is said to, and has no percentile" {
    exits 3 --workload=serve --live=128K --rate=10000000 --span=2ms "${ONCE[@]}"
    contains "$output" "overloaded: it cannot keep up with 10000000 requests a second"
    holds r.json '.cases[0] | .status == "overloaded" and .summary.request_p99_ns == null'
}

@test "the reference does not stand in for a rival that failed" {
    exits 3 "${BRIEF[@]}" --alloc="system,$MOCKS/exhausted.so" --forks=1
    contains "$output" "Nothing could be compared"
    contains "$output" "On system, 99 requests in 100"
}

@test "serve is not judged by time, and only serve by latency" {
    refuses "judge latency or cpu" "${BRIEF[@]}" --metric=time
    refuses "run it alone" --workload=serve,churn
    exits 2 "${TINY[@]}" --metric=latency "${ONCE[@]}"
    contains "$output" "needs --workload=serve"
}

@test "no winner is named among those at the machine's own noise" {
    exits 0 "${BRIEF[@]}" --alloc=system,mimalloc,jemalloc --forks=3 --output=seed.json
    # with P99... gives each case, the last of which is the reference, that latency in microseconds.
    with() {
        jq -c --argjson us "[$1]" 'reduce range(4) as $i (.; .cases[$i].forks[] |=
            (.iterations[-1].requests = [{value_ns: (1000 * $us[$i] + .round * $i), count: 100}]))' seed.json >made.json
        exits 0 report made.json --output=r.json
    }
    with 11,19,500,10
    holds r.json '.answers[0] | .verdict == "at-floor" and .leaders == ["system", "mimalloc"]'
    contains "$output" "system and mimalloc share the best latency, since under 20.0 us it is this machine's own noise"
    with 11,19,500,1
    holds r.json '.answers[0] | .verdict == "fastest" and .leaders == ["system"]'
    # One case's noise does not move another's score.
    jq -c '.cases[].schedule = "race" | .cases[1].forks[0].iterations[-1].requests[0].value_ns = 9e6 | del(.cases[1].forks[2])' made.json >raced.json
    exits 0 report raced.json --output=r.json
    holds r.json '.cases[0].score / 11000 - 1 | fabs < 1e-9'
}

@test "a worker of your own must time every request, and wait until it is due" {
    echo '"$1" "${@:3}" 3>&1 | sed -E "$2" >&3' >edited
    local run="worker:run=bash edited '$BUILD/libexec/worker-pool'"
    exits 0 "${BRIEF[@]}" --alloc="$run s/^$//" --forks=1
    exits 3 "${BRIEF[@]}" --alloc="$run /^requests/d" --forks=1
    contains "$output" "it timed 0 requests of 100"
    exits 3 "${BRIEF[@]}" --alloc="$run 's/wall_ns=[0-9]+/wall_ns=9000000/'" --forks=1
    contains "$output" "before they were due"
}

# A tenth of the requests wait for up to 20 ms, evenly, so one in a hundred waits for over 18.
# bats test_tags=wide,clock
@test "a stall of 20 ms in every 200 counts against all that queue behind it" {
    exits 0 --workload=serve --live=1M --span=2s --rate=5000 --alloc="$MOCKS/hiccuping.so" --forks=3 --output=r.json
    holds r.json '.cases[0].summary | .request_p50_ns.median < 1e6 and (.request_p99_ns.median | 15e6 < . and . < 22e6)'
}

# bats test_tags=wide,clock
@test "gate, tune and curve judge latency" {
    local work=(--workload=serve --live=512K --rate=5000 --span=250ms)
    exits 1 gate "${work[@]}" --baseline=system --candidate="$MOCKS/hiccuping.so" --fail-fast --output=r.json
    holds r.json '[.comparisons[].metric] == ["latency", "rss"] and .comparisons[0].verdict == "regression"'
    exits 0 tune "${work[@]}" --alloc=copying --memory-limit=16M --max-time=8s --output=r.json
    holds r.json '.metric == "latency" and .recommendation.spec != null'
    exits 0 curve "${work[@]}" --alloc=copying --forks=1 --output=r.html
    contains "$output" "The latency in each heap"
    grep -q "Latency: the 99th percentile" r.html
}

# bats test_tags=wide
@test "a slow machine gets a lower rate, and is told so" {
    run --separate-stderr valgrind -q --tool=none --trace-children=yes "$GCBENCH" --workload=serve --alloc=pool --dry-run
    [[ $status -eq 0 ]]
    contains "$output" "serve live="
}
