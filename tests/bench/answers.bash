# shellcheck shell=bash
# How soon, and how truly, gcbench answers. These are sections of run.sh.
#   TRIALS=10 by default. PREVIOUS=PATH names a build of the last release to
#   compare with, in place of this one with its race and interleaving turned off.
# shellcheck disable=SC2154 # run.sh sets build, gcbench and scratch.

trials=${TRIALS:-10}
result=$scratch/answer.json

# tally TITLE at-least|at-most TARGET counts the lines of input that say true.
tally() {
    awk -v title="$1" -v side="$2" -v target="$3" '$0 == "true" { count++ }
        END { met = side == "at-least" ? count >= target : count <= target
              printf "%-38s %7d of %d, target %s %d%s\n", title, count, NR, side, target, met ? "" : "  MISSED"
              exit !met }' || touch "$scratch/missed"
}

# medians TITLE TARGET reads pairs of seconds, and judges the ratio of medians.
medians() {
    jq -rs --arg title "$1" --argjson target "$2" '
        def median: sort | (.[(length - 1) / 2 | floor] + .[length / 2 | floor]) / 2;
        [(map(.[0]) | median), (map(.[1]) | median)] |
        "\($title): \(.[0] * 10 | round / 10) s over \(.[1] * 10 | round / 10) s, " +
        "\(.[0] / .[1] * 100 | round)%, target \($target)%\(if .[0] / .[1] * 100 > $target then "  MISSED" else "" end)"' |
        tee "$scratch/line"
    if grep -q MISSED "$scratch/line"; then touch "$scratch/missed"; fi
}

bare_runs() {
    local trial previous=("$gcbench" --forks=10)
    if [[ -n ${PREVIOUS:-} ]]; then previous=("$PREVIOUS"); fi
    rm -f "$scratch"/{decided,near,short,times}
    for ((trial = 1; trial <= trials; trial++)); do
        "$gcbench" --seed=$trial --output="$result" >"$scratch/report" 2>&1
        jq -r '"\(.answers[0].verdict) in \(.elapsed_ns / 1e9 | round) s"' "$result" >&2
        jq '.answers[0].verdict != "undecided"' "$result" >>"$scratch/decided"
        jq 'all(.cases[].relative; .tied == false or .ratio <= 1.5)' "$result" >>"$scratch/near"
        awk 'END { print NR <= 30 ? "true" : "false" }' "$scratch/report" >>"$scratch/short"
        if ((trial <= 6)); then
            echo "[$(jq '.elapsed_ns / 1e9' "$result"), $(seconds "${previous[@]}" --seed=$trial)]" >>"$scratch/times"
        fi
    done
    tally "bare runs that decide$1" at-least $((trials * 9 / 10)) <"$scratch/decided"
    tally "with no leader over 1.5 times the best$1" at-least "$trials" <"$scratch/near"
    tally "reports within 30 lines$1" at-least "$trials" <"$scratch/short"
    medians "a bare run, over the other$1" 50 <"$scratch/times"
}

section_race() {
    bare_runs ""
}

section_busy() {
    # It ends by itself if this script does.
    perl -e '$parent = getppid; 1 while getppid == $parent' &
    local busy=$!
    bare_runs ", busy"
    kill "$busy"
}

section_honesty() {
    local trial
    GCBENCH_TEST_RACES=2000 "$build/unit/race" 2>&1 | grep '^# ' || touch "$scratch/missed"
    for ((trial = 1; trial <= 4 * trials; trial++)); do
        "$gcbench" --alloc=mimalloc,mimalloc:as=again --preset=boehm --seed=$trial --format=json 2>/dev/null |
            jq '.answers[0].verdict == "fastest"'
    done | tally "winners of mimalloc against itself" at-most $((trials / 5))
}

padded() {
    echo "$build/mocks/padded.so:env=MOCK_PADDING=$1:as=$2"
}

# whole_ratio SPEC prints its time over the unpadded mock's, in many whole forks.
whole_ratio() {
    "$gcbench" --alloc="$(padded 0 plain),$1" --live=2M --forks=150 --format=json 2>/dev/null |
        jq '[.cases[].forks | map(.iterations[0] | .wall_ns - .waiting_ns)] | transpose | map(.[1] / .[0]) | sort | .[length / 2 | floor]'
}

# padding_for PERCENT
padding_for() {
    if [[ ! -s $scratch/padded ]]; then whole_ratio "$(padded 1000 slow)" >"$scratch/padded"; fi
    awk -v percent="$1" '{ printf "%.0f", 10 * percent / ($1 - 1) }' "$scratch/padded"
}

# races SPEC FILTER prints FILTER's value for each race against the unpadded mock.
races() {
    local trial
    for ((trial = 1; trial <= trials; trial++)); do
        "$gcbench" --alloc="$(padded 0 plain),$1" --live=2M --seed=$trial --max-time=20s --format=json 2>/dev/null | jq "$2"
    done
}

section_mocks() {
    local spec ratio
    for spec in "$(padded "$(padding_for 10)" slow)" "$(padded "$(padding_for 50)" slow)" \
        "$build/mocks/napping.so:env=MOCK_NAP_US=200:as=sleepy"; do
        ratio=$(whole_ratio "$spec")
        races "$spec" ".answers[0].leaders == [\"plain\"] and (.cases[1].relative | .low <= $ratio and $ratio <= .high)" |
            tally "$(printf '%s at %.2fx loses, in its interval' "${spec##*=}" "$ratio")" at-least $((trials * 9 / 10))
    done
    races "$(padded "$(padding_for 3)" slow)" '.answers[0].leaders == ["slow"]' |
        tally "wins of a mock 3% slower" at-most 0
    races "$build/mocks/chilly.so" '.answers[0].leaders == ["plain"]' |
        tally "wins that only cold caches give" at-most 0
}

section_sqlite() {
    local fill="create table t as select value a, hex(randomblob(20)) b from generate_series(1, ${SQLITE_ROWS:-320000})"
    local library job=(sqlite3 :memory: "$fill; create index i on t(b); select count(distinct b) from t")
    "$gcbench" exec --alloc=system,mimalloc --interleave --max-time=30s --output="$result" -- "${job[@]}" >/dev/null 2>&1
    jq -r '(.cases[] | select(.relative.to != .allocator.label)) as $slower | $slower.relative |
        "sqlite3, \($slower.allocator.label) over \(.to): \([.ratio, .low, .high] | map(. * 1000 | round / 1000))"' "$result"
    jq -r '"  in \(.elapsed_ns / 1e9 | round) s, of runs of \(.cases[0].summary.wall_ns.mean / 1e6 | round) ms"' "$result"
    jq '[.cases[].relative | .high / .ratio] | max <= 1.02' "$result" | tally "sqlite3 to 2% in 30 s" at-least 1

    library=$(jq -r '.cases[1].allocator.library' "$result")
    hyperfine --shell=none --runs="$(jq '.elapsed_ns / 2 / .cases[0].summary.wall_ns.mean | ceil' "$result")" \
        --export-json="$scratch/hyperfine.json" "env ${job[*]@Q}" "env LD_PRELOAD=$library ${job[*]@Q}" >/dev/null 2>&1
    jq -r '.results | (.[1].mean / .[0].mean) as $ratio | (map(pow(.stddev / .mean; 2) / (.times | length)) | add | sqrt * 2) as $error |
        "hyperfine for as long, mimalloc over system: \([1, 1 - $error, 1 + $error] | map(. * $ratio * 1000 | round / 1000))"' "$scratch/hyperfine.json"
}

section_slices() {
    local trial slow same=(gate --baseline=mimalloc --candidate=mimalloc)
    local previous=("$gcbench" "${same[@]}" --interleave=off)
    if [[ -n ${PREVIOUS:-} ]]; then previous=("$PREVIOUS" "${same[@]}"); fi
    for trial in 1 2 3; do
        echo "[$(seconds "$gcbench" "${same[@]}" --seed=$trial --output="$scratch/gate-$trial.json"), $(seconds "${previous[@]}" --seed=$trial)]"
    done | medians "a gate of the suite, over whole forks" 50
    jq '.verdict == "pass"' "$scratch"/gate-?.json | tally "those gates that pass" at-least 3

    slow=$(padded "$(padding_for 3)" slow)
    for ((trial = 1; trial <= trials; trial++)); do
        "$gcbench" gate --baseline="$(padded 0 plain)" --candidate="$slow" --workload=classic --live=2M --threshold=1% \
            --seed=$trial --max-time=5s --fail-fast --report-only --format=json 2>/dev/null | jq '.verdict == "regression"'
    done | tally "3% caught within 5 s" at-least $((trials * 9 / 10))
}

# Every choice is measured again beside a grid of heaps and switches.
section_tune() {
    local trial heap switches best choice specs=() work=(--preset=boehm) budget_mib=48
    for ((trial = 1; trial <= trials; trial++)); do
        "$gcbench" tune --alloc=bdwgc "${work[@]}" --memory-limit=${budget_mib}M --max-time=30s --seed=$trial \
            --format=json 2>/dev/null | jq -r '.recommendation.spec // "bdwgc"'
    done >"$scratch/choices"
    for heap in 24 30 36 40 42 44; do
        for switches in {,:batch=1}{,:markers=2}; do
            specs+=("bdwgc:heap=${heap}M$switches")
        done
    done
    "$gcbench" --alloc="$(printf '%s\n' "${specs[@]}" | sort -u - "$scratch/choices" | paste -sd,)" "${work[@]}" \
        --forks=10 --iterations=3 --output="$result" >/dev/null 2>&1 || true
    jq -r --argjson budget $((budget_mib << 20)) '
        .cases | map(select(.status == "ok" and .summary.peak_rss_bytes.max <= $budget)) |
        sort_by([.forks[].iterations[].wall_ns | log] | add)[].allocator.label' "$result" >"$scratch/fitting"
    best=$(head -n 1 "$scratch/fitting")
    # The least of many noisy figures is a lucky one, so each choice meets that setting afresh.
    while read -r choice; do
        "$gcbench" gate --baseline="$best" --candidate="$choice" --workload=classic "${work[@]}" --iterations=3 \
            --metric=time --threshold=10% --max-time=30s --output="$result" </dev/null >/dev/null 2>&1 || true
        echo "$choice over $best: $(jq '.comparisons[0].ratio' "$result")" >&2
        grep -Fx "$choice" "$scratch/choices" | jq -R --slurpfile gate "$result" --rawfile fitting "$scratch/fitting" \
            'IN($fitting | split("\n")[]) and ($gate[0].comparisons[0].ratio // infinite) <= 1.1'
    done < <(sort -u "$scratch/choices") | tally "tune within 10% of the best" at-least $((trials * 9 / 10))
}

section_advice() {
    local budget spec work=(--live=2M)
    for budget in 7M 8M 12M 24M 64M; do
        spec=$("$gcbench" tune --alloc=bdwgc "${work[@]}" --memory-limit=$budget --max-time=10s --format=json 2>/dev/null |
            jq -r .recommendation.spec) || true
        echo "in $budget: $spec" >&2
        "$gcbench" --alloc="$spec" "${work[@]}" --memory-limit=$budget --iterations=5 --forks=60 >/dev/null 2>&1 &&
            echo true || echo false
    done | tally "advice that holds for 60 long forks" at-least 5
}
