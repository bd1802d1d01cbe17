#!/usr/bin/env bats
# shellcheck disable=SC2154,SC2016
load common

# made_up FILE FACTOR FILTER gives base.json known times: system's passes take twice
# mimalloc's 10 ms, all times FACTOR, with up to 4% of noise that differs by file.
made_up() {
    jq -c --argjson factor "$2" '.cases[] |= ((if .allocator.name == "system" then 2 else 1 end) as $own |
        .forks[] |= (.iterations[].wall_ns = (1e7 * $own * $factor * (1 + 0.04 * (.round * $factor + $own | sin)) | round))) | '"$3" base.json >"$1"
}

setup_file() {
    "$GCBENCH" --alloc=system,mimalloc,pool "${TINY[@]}" --forks=6 --confidence=95 --format=json >"$BATS_FILE_TMPDIR/base"
}

@test "boards that differ by a known factor get that factor, their best allocator and their differences" {
    cp "$BATS_FILE_TMPDIR/base" base.json
    made_up fast.json 1 .
    made_up slow.json 2.5 '.machine.page_bytes = 65536 | .machine.cores = [{name: "Cortex-A53", max_khz: 1200000, cpus: [0, 1]}] |
        .warnings += [{code: "throttling", message: "hot"}]'
    exits 0 report fast.json slow.json --output=r.json --output=r.md --output=r.html
    holds r.json '.boards | (.[0].score / 14142136 - 1 | fabs) < 0.02 and all(.leaders == ["mimalloc"]) and
        (.[1] | .low < 2.5 and 2.5 < .high and .low > 2.3 and .high < 2.7)'
    for text in "$output" "$(<r.md)" "$(<r.html)"; do
        for part in "slow.json takes 2." "2 x Cortex-A53" "1.20 GHz" "64.0 KiB" Throttled; do
            contains "${text//\\/}" "$part"
        done
    done
    [[ $output != *Kernel* ]]
}

@test "different work gets no score, and an allocator that one board lacks is left out" {
    cp "$BATS_FILE_TMPDIR/base" base.json
    made_up one.json 1 .
    for change in '.cases[].params["max-depth"] = 4' '.cases[].forks[].checksum = "00"' '.cases[].threads = 2'; do
        made_up other.json 2 "$change"
        exits 0 report one.json other.json --output=r.json
        contains "$output" "did not do that same work"
        holds r.json '.boards == []'
    done
    made_up other.json 1 'del(.cases[1])'
    exits 0 report one.json other.json --output=r.json
    holds r.json '.boards[1].ratio == 1'
    contains "$output" "1 benchmark on system,"
}

@test "a board's login shell may be zsh, csh or fish, and every argument arrives as it was" {
    mkdir bin home gcbench-0
    printf '#!/bin/sh\nfor word; do printf "<%%s>\\n" "$word"; done >"$HOME/seen"\n' >gcbench-0/gcbench
    printf '#!/bin/sh\nfor last; do :; done\nHOME="%s/home" exec "$LOGIN_SHELL" -c "$last"\n' "$PWD" >bin/ssh
    chmod +x bin/ssh gcbench-0/gcbench
    tar -czf bundle.tar.gz gcbench-0
    local word=$'it\'s !1 "$x" \\\\ %s *\nnext' shell
    for shell in zsh tcsh fish dash; do
        rm -rf home/seen home/.cache
        LOGIN_SHELL=$shell PATH=$PWD/bin:$PATH run "$GCBENCH" exec --target=ssh:board --bundle=bundle.tar.gz -- echo "$word" </dev/null
        [[ $(<home/seen) == *"<$word>" ]]
    done
}
