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

@test "nothing that is shown depends on a hidden value" {
    for pin in 1111 2222; do
        "$GCBENCH" exec --alloc=system:env=PIN=$pin --forks=1 --format=json -- sh -c true --token $pin |
            jq -c '[.command_line, .work_arguments, .cases[0].allocator, .cases[0].params, .cases[0].inputs]' >>shown
    done
    [[ $(sort -u shown | wc -l) -eq 1 ]]
}

@test "an old file's secrets are hidden when it is read" {
    jq '.command_line = "gcbench exec '\''--load=API_TOKEN=s3cret true'\'' -- db --password s3cret" |
        .cases[].params.command = "db --password s3cret" | .cases[0].allocator.label = "system:env=A=hidden-c312"' \
        "$ROOT/tests/data/result-v1-exec.json" >old.json
    exits 0 report old.json "${OUTPUTS[@]}"
    keeps_secret
    holds r.json '.cases[0] | .allocator.label == "system:env=A=hidden-1" and .params.command == "db --password hidden-1"'
}

# Draws a way to write a secret, and a place for it.
@test "a secret is in no format, message or advice, wherever it is given" {
    local forms=('API_TOKEN=@' 'PGPASSWORD="@ @"' '--password=@' '--api-key @' 'postgres://app:@%40db/x' '"https://h/?a=1&token=@"'
        "-H 'Authorization: Bearer @'" '-u app:@' 'AWS_SECRET_ACCESS_KEY=@' '-Ddb.password=@' '--requirepass @')
    local round text command options program
    RANDOM=22
    for ((round = 0; round < 33; round++)); do
        text=${forms[round % ${#forms[@]}]//@/s3cret$RANDOM}
        text=${text//%40/@}
        options=(--alloc=system --forks=1) command=exec program=(true)
        case $(((round + (round < 11 ? 0 : RANDOM)) % 9)) in
        0) options+=(--prepare="true $text") ;;
        1) options+=(--conclude "echo $text; false") ;;
        2) options+=(--load="echo $text; false" --ready=true) program=(sleep 9) ;;
        3) options+=(--load=false --ready="true $text") program=(sleep 9) ;;
        4) eval "program=(sh -c 'echo \"\$@\" >&2; false' sh $text)" ;;
        5) options=('--alloc=system,jemalloc' --forks=1) program=(sh -c "true $text") ;;
        6) options=(--alloc="system:env=X=$text" --max-time=100ms) command=tune ;;
        7) options=(--baseline=system --candidate=system --max-rounds=1 --wrapper="sh -c 'shift \$((\$1 + 1)); exec \"\$@\"' sh $(eval "set -- $text"; echo $#) $text") command=gate ;;
        8) options=(--alloc="worker:run=false $text") command=run program=() ;;
        esac
        rm -f r.*
        run --separate-stderr "$GCBENCH" $command "${options[@]}" "${OUTPUTS[@]}" ${program:+-- "${program[@]}"}
        echo "$command ${options[*]} -- ${program[*]}"
        [[ $output$stderr != *s3cret* ]]
        [[ $(grep '^    ' <<<"$output") != *hidden-* ]]
        if [[ -s r.json ]]; then keeps_secret; fi
    done
}

@test "a fork's port in a URL is no password, and a password before it is still one" {
    exits 0 exec --alloc=system --forks=1 --output=r.json -- true http://127.0.0.1:@PORT@/@DIR@ http://app:s3cret@127.0.0.1:@PORT@/
    holds r.json '.cases[0].command == "true http://127.0.0.1:@PORT@/@DIR@ http://app:hidden-1@127.0.0.1:@PORT@/"'
}
