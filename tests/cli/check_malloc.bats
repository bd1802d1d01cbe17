#!/usr/bin/env bats
# shellcheck disable=SC2154,SC2016
load common

@test "a sound malloc on glibc's keeps the whole contract, and stops a double free" {
    exits 0 check-malloc --alloc="$MOCKS/faulty.so:as=sound" --output=r.json --output=r.html --output=r.md
    contains "$output" "sound passes every check"
    holds r.json '.cases[0].checks | (map(select(.kind == "contract")) | length == 19 and all(.passed)) and
        any(.name == "double-free" and .kind == "hardening" and .passed and (.detail | test("double free")))'
    grep -q 'calloc-overflow' r.html
    grep -q '^| *calloc-overflow *| *ok' r.md
    [[ $("$GCBENCH" report r.json) == "$output" ]]
}

@test "a broken rule is named, and the exit status is 1" {
    exits 1 check-malloc --alloc="$MOCKS/faulty.so:env=MOCK_FAULT=alignment:as=mine"
    contains "$output" "mine breaks malloc's contract: alignment."
    contains "$output" "malloc gave a block of 40 bytes that is not aligned to 16. The rule: A block is aligned"
}

@test "only a malloc that can be preloaded is checked" {
    refuses "bdwgc is not a malloc that can be preloaded" check-malloc --alloc=bdwgc
    refuses "give a build that overrides malloc" check-malloc --alloc="$MOCKS/prefixed.so:prefix=own_"
}

# bats test_tags=wide
@test "each check of the contract fails a malloc with just that fault, and no other check does" {
    exits 0 check-malloc --alloc="$MOCKS/faulty.so" --output=sound.json
    for name in $(jq -r '.cases[0].checks[] | select(.kind == "contract").name' sound.json); do
        exits 1 check-malloc --alloc="$MOCKS/faulty.so:env=MOCK_FAULT=$name" --output=r.json
        holds r.json '[.cases[0].checks[] | select(.kind == "contract" and (.passed | not)).name] == [$name]' --arg name "$name"
    done
}

# bats test_tags=wide
@test "a malloc with no lock fails the check of threads on one CPU too" {
    exits 1 check-malloc --alloc="$MOCKS/faulty.so:env=MOCK_FAULT=threads:as=mine" --cpus="$(first_cpu)"
    contains "$output" "mine breaks malloc's contract: threads."
}

# bats test_tags=wide
@test "a check that cannot start its threads is skipped, and not called passed" {
    # No stack of this size can be mapped.
    run -0 prlimit --stack=$((1 << 46)) --as=$((1 << 45)) "$GCBENCH" check-malloc --alloc="$MOCKS/faulty.so:as=mine" --output=r.json
    contains "$output" "mine fails no check, but these could not be run: threads, fork, thread-exit."
    holds r.json '[.cases[0].checks[] | select(.skipped).passed] == [false, false, false]'
}

# bats test_tags=wide
@test "a library with only mi_ names serves a program, and is checked" {
    local library=$MOCKS/all_prefixed.so job=(--forks=1 -- perl -e '$a = "x"; $a x= 2e6; $b = $a . 1')
    exits 0 exec --alloc="$library" "${job[@]}"
    exits 3 exec --alloc="$library:env=MOCK_EXHAUSTED=1" "${job[@]}"
    contains "$output" "Out of memory"
    exits 0 check-malloc --alloc="$library"
    exits 1 check-malloc --alloc="$library:env=MOCK_EXHAUSTED=1"
}
