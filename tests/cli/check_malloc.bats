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
