#!/usr/bin/env bats
# shellcheck disable=SC2154,SC2016,SC2030,SC2031
load common

SAMPLE=$ROOT/tests/data/result-v1.json

# sabotage fail|kill N ARGUMENT... runs gcbench in out/, and sets $status.
sabotage() {
    status=0
    (cd out && "$PROGRAMS/saboteur" "$1" "$2" "$GCBENCH" "${@:3}" >../stdout 2>../stderr) || status=$?
    if [[ $status -eq 98 ]]; then skip "this kernel cannot hand system calls over"; fi
}

@test "whichever write, close or rename fails or is killed, each format's file is the old one or whole" {
    export ASAN_OPTIONS=$ASAN_OPTIONS:detect_leaks=0
    mkdir out
    for ending in txt json html md csv; do
        exits 0 report "$SAMPLE" --output="whole.$ending"
        for how in fail kill; do
            for ((call = 1; ; call++)); do
                echo old >"out/r.$ending"
                sabotage $how $call report "$SAMPLE" --output="r.$ending"
                if [[ $status -eq 0 || $status -eq 99 ]]; then
                    cmp "out/r.$ending" "whole.$ending"
                else
                    [[ $how-$status == fail-3 || $how-$status == kill-137 ]]
                    [[ $(<"out/r.$ending") == old ]]
                fi
                [[ $how == kill || $(ls out) == "r.$ending" ]]
                if [[ $status -eq 99 ]]; then break; fi
            done
            ((call > 5))
        done
        [[ $(ls out) == "r.$ending" ]] # A later run sweeps up after a kill.
        rm "out/r.$ending"
    done
}

@test "a format on standard output that cannot be written exits 3" {
    for format in $(formats); do
        run bash -c '"$@" >/dev/full' - "$GCBENCH" report "$SAMPLE" --format="$format"
        [[ $status -eq 3 && $output == *"standard output: No space left"* ]]
    done
}

@test "killed amid its saves, a run leaves whole forks in its JSON, and its other old files" {
    for forks in 1 2 5 9 17; do
        echo old | tee r.json >r.html
        "$GCBENCH" --alloc=system,bdwgc "${TINY[@]}" --forks=9000 --output=r.json --output=r.html >/dev/null 2>&1 3>&- &
        driver=$!
        wait_until jq -e "all(.cases[].forks; length >= $forks)" r.json
        kill -KILL "$driver"
        wait_until is_gone "$driver"
        [[ $(<r.html) == old ]]
        holds r.json "(.complete | not) and all(.cases[].forks; length >= $forks and all(.status == \"ok\"))"
        rm r.json
    done
}

@test "a run whose output fails keeps the old file, exits 3, and says where the result is" {
    mkdir out
    echo old >out/r.html
    sabotage fail 3 --alloc=system "${TINY[@]}" --forks=2 --output=r.html
    [[ $status -eq 3 && $(<out/r.html) == old && $(<stderr) =~ The\ result\ is\ in\ ([^,]*) ]]
    holds "${BASH_REMATCH[1]}" '.complete and (.cases[0].forks | length) == 2'
}

@test "a reader that goes away costs no output" {
    "$GCBENCH" --alloc=bdwgc --gc-log --live=1M --forks=4 --output=r.html --output=r.json 2>&1 | head -1
    [[ $(tail -1 r.html) == "</html>" ]]
    holds r.json '.complete'
}

@test "no output overwrites an input, by whatever name" {
    cp "$ROOT/tests/data/trace.txt" "$SAMPLE" "$ROOT/tests/data/result-v1-gate.json" .
    ln -s trace.txt link.txt
    ln result-v1.json twin.json
    refuses "would overwrite the input trace.txt" --trace=trace.txt --output=link.txt
    refuses "would overwrite" compare result-v1.json result-v1.json --output=twin.json
    refuses "would overwrite" report result-v1.json --output=./result-v1.json
    refuses "would overwrite" exec --input=trace.txt --output=trace.txt -- cat
    refuses "would overwrite" exec --output=trace.txt -- grep --file=trace.txt x
    refuses "would overwrite" gate --baseline=system --candidate=system --history=result-v1-gate.json --output=result-v1-gate.json
    cmp trace.txt "$ROOT/tests/data/trace.txt"
}

@test "an output keeps its mode, and a link stays a link" {
    touch private.md
    chmod 600 private.md
    ln -s later.html link.html
    exits 0 report "$SAMPLE" --output=private.md --output=link.html
    [[ $(stat -c %a private.md) == 600 && -L link.html && -s later.html ]]
}

# killed_once FILTER ARGUMENT... kills gcbench once FILTER holds of r.json.
killed_once() {
    rm -f r.json
    "$GCBENCH" "$2" --output=r.json "${@:3}" >/dev/null 2>&1 3>&- &
    driver=$!
    wait_until jq -e "$1" r.json
    kill -KILL "$driver"
    wait_until is_gone "$driver"
    exits 0 report r.json
    contains "$output" "incomplete"
}

@test "a kill leaves a soak's readings, a gate's comparisons, and the forks before a long one" {
    killed_once '.cases[0] | (.forks[0].vitals | length) > 8 and .diagnosis' \
        soak --alloc=system --workload=churn --live=256K --duration=1min
    killed_once '.comparisons[0].pairs > 3' \
        gate --baseline=system --candidate=system --workload=classic --live=256K --min-rounds=100000
    killed_once '(.cases[0].forks | length) == 3' \
        exec --alloc=system --forks=4 -- sh -c 'echo >>runs; [ "$(wc -l <runs)" -lt 4 ] || exec sleep 30'
}
