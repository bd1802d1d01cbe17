#!/usr/bin/env bats
# shellcheck disable=SC2154,SC2016
load common

OUTPUTS=(--output=r.json --output=r.html --output=r.md --output=r.csv --details)

keeps_secret() {
    local format
    for format in $(formats); do "$GCBENCH" report r.json --format="$format"; done >exports 2>&1
    [[ $output$stderr != *s3cret* ]]
    run ! grep s3cret r.json r.html r.md r.csv exports
}

@test "a value that no allocator reads is in no report, and its cases are told apart" {
    exits 0 exec --alloc='system:env=TOKEN=s3cret\:1' --alloc 'system:ENV = TOKEN=s3cret\,2:env=MALLOC_ARENA_MAX=2' \
        --forks=1 "${OUTPUTS[@]}" -- sh -c 'printenv TOKEN >>seen'
    keeps_secret
    [[ $(sort seen | xargs) == "s3cret,2 s3cret:1" ]]
    holds r.json '[.cases[].allocator.label | select(contains("TOKEN"))] | unique | length == 2'
    holds r.json '.cases[1].allocator.settings.env[1] == "MALLOC_ARENA_MAX=2"'
    refuses "a report hid the value of TOKEN" --alloc="$(jq -r '.cases[0].allocator.spec' r.json)"
}

@test "nor is it in a gate, in tune's advice, or in a failure's message" {
    local spec=system:env=TOKEN=s3cret
    exits 4 gate --baseline "$spec" --candidate="$spec" --max-rounds=1 "${OUTPUTS[@]}" -- true
    keeps_secret
    exits 0 tune --alloc="$spec" --max-time=200ms "${OUTPUTS[@]}" -- true
    contains "$output" "TOKEN: set it as you did here"
    keeps_secret
    exits 3 exec --alloc="$spec" "${OUTPUTS[@]}" -- sh -c 'echo "bad token $TOKEN" >&2; exit 1'
    contains "$output" "bad token"
    keeps_secret
}

@test "an inherited variable that only looks like an allocator's reaches the program, unrecorded" {
    GC_API_TOKEN=s3cret MALLOC_LICENCE=s3cret exits 0 exec --alloc=system --forks=1 "${OUTPUTS[@]}" -- \
        sh -c 'printenv GC_API_TOKEN MALLOC_LICENCE >seen'
    keeps_secret
    [[ $(xargs <seen) == "s3cret s3cret" ]]
}
