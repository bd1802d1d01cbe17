#!/usr/bin/env bats
# What an allocator's author runs: the checks, and the standard suite.
# shellcheck disable=SC2154,SC2016
load ../cli/common

@test "each check of the contract fails a malloc with just that fault, and no other check does" {
    exits 0 check-malloc --alloc="$MOCKS/faulty.so" --output=sound.json
    for name in $(jq -r '.cases[0].checks[] | select(.kind == "contract").name' sound.json); do
        exits 1 check-malloc --alloc="$MOCKS/faulty.so:env=MOCK_FAULT=$name" --output=r.json
        holds r.json '[.cases[0].checks[] | select(.kind == "contract" and (.passed | not)).name] == [$name]' --arg name "$name"
    done
}

@test "every program of the standard suite prints the same on glibc and on oneTBB's malloc" {
    exits 0 exec --suite=standard --alloc=system,tbb --forks=1 --output=r.json
    holds r.json '(.cases | length == 20 and all(.status == "ok" and .forks[0].checksum != null)) and
        ([.cases[].forks[0].checksum] | unique | length == 10) and all(.warnings[]; .code != "few-allocations")'
}

@test "the gate on the standard suite fails a malloc that is slow, one that is fat, and one that corrupts" {
    local gate=(gate --suite=standard --baseline=system --fail-fast --output=r.json)
    exits 1 "${gate[@]}" --candidate="$MOCKS/spinning.so"
    holds r.json 'any(.comparisons[]; .metric == "time" and .verdict == "regression")'
    exits 1 "${gate[@]}" --candidate="$MOCKS/fat.so" --metric=rss
    exits 1 "${gate[@]}" --candidate="$MOCKS/scribbling.so"
    holds r.json 'any(.cases[]; .label == "candidate" and .status == "invalid")'
}

@test "a malloc with no lock fails the check of threads on one CPU too" {
    exits 1 check-malloc --alloc="$MOCKS/faulty.so:env=MOCK_FAULT=threads:as=mine" --cpus="$(first_cpu)"
    contains "$output" "mine breaks malloc's contract: threads."
}

@test "a check that cannot start its threads is skipped, and not called passed" {
    # No stack of this size can be mapped.
    run -0 prlimit --stack=$((1 << 46)) --as=$((1 << 45)) "$GCBENCH" check-malloc --alloc="$MOCKS/faulty.so:as=mine" --output=r.json
    contains "$output" "mine fails no check, but these could not be run: threads, fork, thread-exit."
    holds r.json '[.cases[0].checks[] | select(.skipped).passed] == [false, false, false]'
}

@test "a library with only mi_ names serves a program, and is checked" {
    local library=$MOCKS/all_prefixed.so job=(--forks=1 -- perl -e '$a = "x"; $a x= 2e6; $b = $a . 1')
    exits 0 exec --alloc="$library" "${job[@]}"
    exits 3 exec --alloc="$library:env=MOCK_EXHAUSTED=1" "${job[@]}"
    contains "$output" "Out of memory"
    exits 0 check-malloc --alloc="$library"
    exits 1 check-malloc --alloc="$library:env=MOCK_EXHAUSTED=1"
}
