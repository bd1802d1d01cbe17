# shellcheck shell=bash
# Whether users' own programs get an answer on default settings. These are sections of run.sh.
# shellcheck disable=SC2154,SC2016 # run.sh and answers.bash set what is not set here.

three=--alloc=system,jemalloc,mimalloc
inputs=$(realpath "$here/../../programs")

redis=(-- redis-server --bind 127.0.0.1 --port @PORT@ --save '')
memcached=(-- memcached --listen=127.0.0.1 --port=@PORT@ --user="$(id -un)")

# run_job NAME OPTION... runs one of four programs of about half a second.
run_job() {
    local run=("$gcbench" exec "${@:2}")
    case $1 in
    perl) "${run[@]}" -- perl "$inputs/index.pl" ;;
    sqlite3) "${run[@]}" --input="$inputs/ledger.sql" -- sqlite3 -init /dev/null :memory: ;;
    jq) "${run[@]}" -- jq --null-input --from-file "$inputs/orders.jq" ;;
    python3) "${run[@]}" -- /usr/bin/python3 -c 'import json
for _ in range(4): json.loads(json.dumps([{"id": i, "text": "x" * (i % 900)} for i in range(40000)]))' ;;
    esac
}

section_jobs() {
    local trial name names=(perl sqlite3 jq python3)
    for ((trial = 0; trial < trials; trial++)); do
        name=${names[trial % 4]}
        run_job "$name" $three --seed=$trial --output="$result" >/dev/null 2>&1 || true
        jq -r --arg name "$name" '"\($name): \(.answers[0].verdict) in \(.elapsed_ns / 1e9 | round) s"' "$result" >&2
        jq '.answers[0].verdict != "undecided" and .elapsed_ns <= 60e9' "$result"
    done | tally "programs decided within 60 s" at-least $((trials * 9 / 10))
}

# run_server NAME OPTION...
run_server() {
    case $1 in
    redis) "$gcbench" exec "${@:2}" --load='redis-benchmark -p @PORT@ -t set -n 200000 -r 1000000 -d 300 -P 16 -q' "${redis[@]}" ;;
    memcached) "$gcbench" exec "${@:2}" --load='memcslap --servers=127.0.0.1:@PORT@ --test=set --execute-number=15000' "${memcached[@]}" ;;
    esac
}

section_servers() {
    local trial name names=(redis memcached)
    for ((trial = 0; trial < trials; trial++)); do
        name=${names[trial % 2]}
        run_server "$name" $three --seed=$trial --output="$result" >/dev/null 2>&1 || true
        jq -c --arg name "$name" "$reach"'{$name, seconds: (.elapsed_ns / 1e9),
            cpu: ([.cases[].relative_cpu | reach] | max), load: ([.cases[].relative | reach] | max)}' "$result"
    done >"$scratch/servers"
    cat "$scratch/servers" >&2
    jq '.seconds <= 90 and .cpu <= 0.05 and .load <= 0.08' "$scratch/servers" |
        tally "servers to 5% of CPU and 8% of time" at-least $((trials * 9 / 10))
}

section_suite() {
    "$gcbench" $three --workload=all --output="$result" >/dev/null 2>&1 || true
    jq '.answers[].verdict != "undecided"' "$result" | tally "workloads decided" at-least "$(jq '.answers | length * 0.8 | ceil' "$result")"
    jq '.elapsed_ns <= 180e9' "$result" | tally "  within 3 min ($(jq '.elapsed_ns / 1e9 | round' "$result") s)" at-least 1
}

# against_itself TITLE ARGUMENT...
against_itself() {
    local trial
    for ((trial = 1; trial <= 4 * trials; trial++)); do
        "$gcbench" exec --alloc=mimalloc,mimalloc:as=again --seed=$trial --format=json "${@:2}" 2>/dev/null |
            jq '.answers[0].verdict == "fastest"'
    done | tally "winners against itself, $1" at-most $((trials / 5))
}

section_twins() {
    against_itself "a program" -- perl -e 'my @a = map { [$_] } 1 .. 3e5'
    against_itself "a server" --max-time=12s --load='redis-benchmark -p @PORT@ -t set -n 60000 -r 1000000 -d 100 -P 16 -q' "${redis[@]}"
}

section_standard() {
    local trial
    for trial in 1 2; do
        "$gcbench" exec --suite=standard $three,tcmalloc --seed=$trial --output="$scratch/standard-$trial.json" >/dev/null 2>&1 || true
    done
    jq '.elapsed_ns <= 360e9' "$scratch"/standard-?.json |
        tally "standard suites within 6 min ($(jq '.elapsed_ns / 1e9 | round' "$scratch"/standard-?.json | xargs) s)" at-least 2
    jq -c '.scorecard.time | map({(.allocator): [.overall | .ratio, .low, .high | . * 1000 | round / 1000]}) | add' "$scratch"/standard-?.json
    jq "$reach"'all(.scorecard.time[].overall; reach <= 0.03)' "$scratch"/standard-?.json | tally "  whose ratios are within 3%" at-least 2
    jq -s 'map(.scorecard.time | map(.overall)) | transpose[] | (map(.low) | max) <= (map(.high) | min)' "$scratch"/standard-?.json |
        tally "  mallocs whose two intervals meet" at-least 4
    "$gcbench" gate --suite=standard --baseline=mimalloc --candidate=mimalloc --output="$result" >/dev/null 2>&1 || true
    jq '.verdict == "pass"' "$result" | tally "  a gate against itself passes ($(jq '.elapsed_ns / 1e9 | round' "$result") s)" at-least 1
}
