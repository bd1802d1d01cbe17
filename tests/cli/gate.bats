#!/usr/bin/env bats
# shellcheck disable=SC2154,SC2016
load common

SMALL=(--workload=classic --live=1M)

@test "a malloc that spins is a regression in time" {
    exits 1 gate --baseline=system --candidate="$MOCKS/spinning.so" "${SMALL[@]}" --metric=TIME --output=r.json --output=r.md
    holds r.json '.verdict == "regression" and .scheduling_ns > 0 and
        (.comparisons[0] | .metric == "time" and 1.05 < .low and .low <= .ratio and .ratio <= .high)'
    holds r.json '[.cases[].forks | length] == [.comparisons[0].pairs, .comparisons[0].pairs]'
    grep -q '^\*\*Verdict: regression' r.md
}

@test "a malloc that doubles its blocks is a regression in rss" {
    exits 1 gate --baseline=system --candidate="$MOCKS/doubling.so" "${SMALL[@]}" --metric=rss
    exits 0 gate --baseline=system --candidate="$MOCKS/doubling.so" "${SMALL[@]}" --metric=rss --report-only
    contains "$output" "Verdict: regression"
    contains "$output" "Gate memory at a --live like your program's"
}

@test "collections and pauses are judged for a collector" {
    exits 1 gate --baseline=bdwgc:heap=16x --candidate=bdwgc:heap=3x "${SMALL[@]}" --metric=collections,pause --fail-fast --output=r.json
    holds r.json '([.comparisons[].metric] | sort) == ["collections", "pause"] and all(.comparisons[]; .ratio > 0)'
    refuses "only for a collector" gate --baseline=system --candidate=bdwgc --metric=pause
}

@test "going from no collection to less than one a pass is a regression" {
    exits 1 gate --baseline=bdwgc:heap=64M --candidate=bdwgc:heap=8M --workload=classic "${TINY[@]}" --iterations=50 --metric=collections --output=r.json
    holds r.json '.cases[1].summary.collections.max < 1 and (.comparisons[0] | .ratio == null and (.message | startswith("from 0 to 0.")))'
}

@test "a failing candidate is 1, and a failing baseline 3, even with --report-only" {
    exits 1 gate --baseline=system --candidate="$MOCKS/crashing.so" "${SMALL[@]}"
    contains "$output" "mock: giving up"
    exits 3 gate --candidate=system --baseline="$MOCKS/crashing.so" "${SMALL[@]}" --report-only
}

@test "by default only time ends a gate, however many pairs it takes" {
    exits 4 gate --baseline=system --candidate=system --workload=classic "${TINY[@]}" --threshold=0.0001 \
        --confidence=99.9999 --max-time=2s --output=r.json
    holds r.json 'any(.warnings[]; .code == "max-time")'
}

@test "a library passes against itself, in an order that a coin decides" {
    exits 0 gate --baseline=mimalloc --candidate=mimalloc "${SMALL[@]}" --threshold=100 --min-rounds=12 --output=r.json
    holds r.json 'all(.comparisons[]; .verdict == "pass" and .pairs >= 12 and .high <= 2)'
    holds r.json '[.cases[0].forks[].order % 2] | unique == [0, 1]'
}

@test "running out of pairs or time is inconclusive, never a pass" {
    exits 4 gate --baseline=system --candidate=system --max-rounds=1 --output=r.json
    holds r.json '[.comparisons[].workload] | unique | length >= 10'
    exits 4 gate --baseline=system --candidate=system "${SMALL[@]}" --max-time=1ms
    exits 0 gate --baseline=system --candidate=system "${SMALL[@]}" --max-time=1ms --report-only
}

@test "history starts with the earlier regression, and --fail-fast stops there" {
    suite=(gate --baseline=system --workload=classic '--live=256K,512K,2M' --metric=rss)
    exits 1 "${suite[@]}" --candidate="$MOCKS/doubling.so" --max-rounds=30 --output=old.json
    exits 1 "${suite[@]}" --candidate="$MOCKS/doubling.so" --history=old.json --fail-fast --output=r.json
    holds r.json '[.comparisons[].pairs > 0] == [false, false, true]'
    [[ $(grep -c 'not run$' <<<"$output") -eq 2 ]]
    refuses "holds no comparisons" "${suite[@]}" --candidate=system --history="$ROOT/tests/data/result-v1.json"
}

@test "--calibrate exits 3 whichever copy fails" {
    # It fails one worker, the second that it is asked to start for a workload.
    cat >once <<'EOF'
#!/bin/sh
case "$*" in *classic*) echo >>started && [ "$(wc -l <started)" -eq 2 ] && exit 9 ;; esac
exec "$@"
EOF
    chmod +x once
    for seed in 1 2 3 4; do
        rm -f started
        exits 3 gate --baseline=system --calibrate --workload=classic "${TINY[@]}" --wrapper=./once --seed=$seed --output=r$seed.json
    done
    jq -se 'any(.cases[1].status == "crashed")' r?.json
}

@test "--calibrate reports the noise, and more time for a finer threshold" {
    exits 0 gate --baseline=system --calibrate "${SMALL[@]}" --output=r.json
    holds r.json '.verdict == null and .noise[0].deviation > 0 and
        (.estimates | .[0].pairs >= .[-1].pairs and .[-1].time_ns > 0)'
    contains "$output" "Threshold"
    contains "${lines[0]}" "At a threshold of 5%, a gate of an unchanged candidate would take"
}

@test "a workload's flag leaves the suite's other sizes small" {
    exits 4 gate --baseline=system --candidate=system --idle=0 --max-depth=6 --max-time=1ms --output=r.json
    holds r.json 'first(.cases[] | select(.workload == "burst")).chosen.live == "2M" and all(.cases[]; .workload != "classic" or .params["max-depth"] == 6)'
    exits 4 gate --baseline=system --candidate=system --live=1M --max-time=1ms --output=r.json
    holds r.json 'first(.cases[] | select(.workload == "burst")).chosen == {live: "1M", idle: "0ns"}'
}

# bats test_tags=wide
@test "--calibrate lists each threshold once, in order, the given one among them" {
    exits 0 gate --baseline=system --calibrate --workload=classic --live=1M --threshold=3% --output=own.json
    holds own.json '[.estimates[].threshold * 100 | round] == [1, 2, 3, 5, 10, 20]'
    # A wider threshold needs fewer pairs, and no pass takes fewer than six.
    holds own.json '[.estimates[].pairs] | .[0] > .[-1] and .[-1] >= 6'
    exits 0 gate --baseline=system --calibrate --workload=classic --live=1M --threshold=10% --output=usual.json
    holds usual.json '[.estimates[].threshold * 100 | round] == [1, 2, 5, 10, 20]'
}

# bats test_tags=wide
@test "a gate calls its sides by their labels" {
    exits 4 gate --baseline=system:as=today --candidate=jemalloc:as=tomorrow --max-rounds=1 -- true
    contains "$output" "tomorrow (candidate) against today (baseline)"
}
