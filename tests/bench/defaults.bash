# shellcheck shell=bash
# Whether users' own programs get an answer on default settings. These are sections of run.sh.
# shellcheck disable=SC2154,SC2016 # run.sh and answers.bash set what is not set here.

three=--alloc=system,jemalloc,mimalloc
four=$three,tcmalloc
inputs=$(realpath "$here/../../programs")

# A jq function: how far a ratio's interval reaches from it, as a share.
reach='def reach: if .low and .high then [.high / .ratio - 1, 1 - .low / .ratio] | max else infinite end;'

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
        run_job "$name" $four --seed=$trial --output="$result" >/dev/null 2>&1 || true
        jq -r --arg name "$name" '"\($name): \(.answers[0].verdict) in \(.elapsed_ns / 1e9 | round) s"' "$result" >&2
        jq '(.answers[0] | .verdict != "undecided" or (.within // 1) <= 0.08) and .elapsed_ns <= 45e9' "$result"
    done | tally "programs decided, or within 8%, in 45 s" at-least $((trials * 9 / 10))
}

# A round's time is that of one fork of each command.
section_apart() {
    local trial job='perl -e "for (1 .. COUNT) { my @a = map { [\$_] } 1 .. 1e5 }"'
    for ((trial = 0; trial < trials; trial++)); do
        "$gcbench" exec --command="${job/COUNT/8}" --command="${job/COUNT/16}" --seed=$trial --output="$result" >/dev/null 2>&1
        jq '(.elapsed_ns / ([.cases[].forks | map(.elapsed_ns) | add / length] | add)) as $rounds |
            {ratio: .cases[1].relative.ratio, $rounds, verdict: .answers[0].verdict}' -c "$result"
    done | tee >(cat >&2) | jq '.rounds <= 12 and .verdict == "fastest"' | tally "twice apart, settled in 12 rounds" at-least "$trials"
}

# run_server NAME OPTION...
run_server() {
    case $1 in
    redis) "$gcbench" exec "${@:2}" --load='redis-benchmark -p @PORT@ -t set -n 200000 -r 1000000 -d 300 -P 16 -q' "${redis[@]}" ;;
    memcached) "$gcbench" exec "${@:2}" --load='memcslap --servers=127.0.0.1:@PORT@ --test=set --execute-number=15000' "${memcached[@]}" ;;
    esac
}

# server_figures NAME SEED
server_figures() {
    run_server "$1" $three --seed="$2" --output="$result" >/dev/null 2>&1 || true
    jq -c --arg name "$1" '{$name, seconds: (.elapsed_ns / 1e9 | round)} + (.answers[0] | {verdict, within: (.within // 0)})' "$result"
}

# The two are run side by side, and both are shown.
section_servers() {
    local trial name names=(redis memcached)
    for ((trial = 0; trial < trials; trial++)); do
        name=${names[trial % 2]}
        echo "[$(server_figures "$name" $trial), $(gcbench=${PREVIOUS:-$gcbench} server_figures "$name" $trial)]"
    done | tee >(cat >&2) | jq '.[0] | .seconds <= 90 and .within <= 0.08' |
        tally "servers decided, or within 8%, in 90 s" at-least $((trials * 9 / 10))
}

section_suite() {
    "$gcbench" $three --workload=all --output="$result" >/dev/null 2>&1 || true
    jq '.answers[].verdict != "undecided"' "$result" | tally "workloads decided" at-least "$(jq '.answers | length * 0.8 | ceil' "$result")"
    jq '.elapsed_ns <= 240e9' "$result" | tally "  within 4 min ($(jq '.elapsed_ns / 1e9 | round' "$result") s)" at-least 1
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
        "$gcbench" exec --suite=standard $four --seed=$trial --output="$scratch/standard-$trial.json" >/dev/null 2>&1 || true
    done
    jq '.elapsed_ns <= 240e9' "$scratch"/standard-?.json |
        tally "standard suites within 4 min ($(jq '.elapsed_ns / 1e9 | round' "$scratch"/standard-?.json | xargs) s)" at-least 2
    jq -c '.scorecard.time | map({(.allocator): [.overall | .ratio, .low, .high | . * 1000 | round / 1000]}) | add' "$scratch"/standard-?.json
    jq "$reach"'all(.scorecard.time[].overall; reach <= 0.02)' "$scratch"/standard-?.json | tally "  whose overall ratios are within 2%" at-least 2
    jq "$reach"'.cases[] | select(.relative.to != .label).relative | reach <= 0.1' "$scratch"/standard-?.json >"$scratch/rows"
    tally "  programs' ratios within 10%" at-least $(($(wc -l <"$scratch/rows") * 8 / 10)) <"$scratch/rows"
    jq -s 'map(.scorecard.time | map(.overall)) | transpose[] | (map(.low) | max) <= (map(.high) | min)' "$scratch"/standard-?.json |
        tally "  mallocs whose two intervals meet" at-least 4
    "$gcbench" gate --suite=standard --baseline=mimalloc --candidate=mimalloc --output="$result" >/dev/null 2>&1 || true
    jq '.verdict == "pass"' "$result" | tally "  a gate against itself passes ($(jq '.elapsed_ns / 1e9 | round' "$result") s)" at-least 1
}
