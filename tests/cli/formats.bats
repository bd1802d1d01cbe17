#!/usr/bin/env bats
# shellcheck disable=SC2154,SC2016
load common

SAMPLE=$ROOT/tests/data/result-v1.json

@test "a trace that an earlier release recorded replays whole" {
    exits 0 --trace="$ROOT/tests/data/recorded.trace" --alloc=system --forks=1 --output=r.json
    holds r.json '.cases[0].forks[0] | .iterations[0].ops == $allocations and .peak_live_bytes == 218381' \
        --argjson allocations "$(grep -c alloc "$ROOT/tests/data/recorded.trace")"
}

# Ratios, and what follows from them, are no samples. They are worked out anew.
@test "a saved result of every format version opens whole" {
    for file in "$ROOT"/tests/data/result-v*.json; do
        exits 0 report "$file" --output=again.json
        holds again.json '. as $new | $old[0] | del(.cases[].relative | .ratio, .low, .high) |
            if any(.cases[]; .schedule | IN("race", "interleaved-race")) then del(.cases[] | .relative, .relative_cpu, .score) else . end |
            del(.answers[]? | .verdict, .within, .recommended) | del(.curves[]?.points[].overhead_cpu) |
            [paths(scalars)] as $paths | . as $saved |
            all($paths[]; . as $p | ($saved | getpath($p)) as $a | ($new | getpath($p)) as $b |
                $a == $b or (($a | type) == "number" and ($a / $b - 1 | fabs) < 1e-9))' --slurpfile old "$file"
    done
}

@test "report shows what the run showed, and works summaries out again" {
    exits 0 --alloc=system,bdwgc "${TINY[@]}" --forks=3 --output=r.json --output=r.TXT
    first=$output
    jq '.cases[].summary.wall_ns.mean = 1 | .novelty = 1 | .cases[0].novelty = []' r.json >edited.json
    exits 0 report edited.json
    [[ $output == "$first" && $(<r.TXT) == "$first" ]]
}

@test "the jmh export reproduces a published result" {
    # From fisenkodv/id-generators: two forks of three iterations.
    jq '.mode = "avgt" | .cases = [.cases[0] | .forks = (.forks[0] as $f |
        [[492.64350528746974, 495.127650471172, 498.4414490699869],
         [495.30051561345124, 489.31817784512975, 488.31448321601573]] | to_entries |
        map($f + {round: .key, iterations: (.value | map({ops: 1e9, wall_ns: (. * 1e9 | round)}))}))]' \
        "$SAMPLE" >r.json
    "$GCBENCH" report r.json --format=jmh >jmh.json
    jq -e '.[0] | .forks == 2 and .measurementIterations == 3 and (.primaryMetric |
        .scoreUnit == "ns/op" and (.score - 493.190964 | fabs) < 1e-6 and
        (.scoreError - 10.849471 | fabs) < 1e-6 and
        (.scorePercentiles["50.0"] - 493.885578 | fabs) < 1e-6 and
        (.scorePercentiles["90.0"] - 498.441449 | fabs) < 1e-6)' jmh.json
}

@test "the jmh export has histograms in sample mode, and NaN for few values" {
    "$GCBENCH" --alloc=pool "${TINY[@]}" --mode=sample --forks=2 --format=jmh >jmh.json
    jq -e '.[0] | (.params | all(type == "string")) and (.primaryMetric | .scoreError == "NaN" and
        .rawData == null and ([.rawDataHistogram[1][0][][1]] | add) == 27047)' jmh.json
}

@test "bencher and csv carry the figures of the JSON" {
    "$GCBENCH" report "$SAMPLE" --format=bencher --output=r.csv >bencher.json
    jq -e --slurpfile r "$SAMPLE" '$r[0].cases[0].summary.wall_ns as $s | [.[]][0].latency |
        (.value / $s.mean - 1 | fabs) < 1e-9 and (.upper_value / ($s.mean + $s.error) - 1 | fabs) < 1e-9' bencher.json
    /usr/bin/python3 - "$SAMPLE" <<'END'
import csv, json, math, sys
for row, case in zip(csv.DictReader(open("r.csv")), json.load(open(sys.argv[1]))["cases"], strict=True):
    assert None not in row and None not in row.values() and row["status"] == case["status"]
    if row["status"] == "ok":
        assert math.isclose(float(row["wall_ns"]), case["summary"]["wall_ns"]["mean"])
END
}

@test "a label stays text in every format" {
    exits 0 "${TINY[@]}" --forks=2 --output=r.json --output=r.csv --output=r.md \
        --alloc='system:as==1+"x",jemalloc:as=a|b\,é,mimalloc:as=<b>*%s*'
    contains "$output" '=1+"x"'
    contains "$output" '<b>*%s*'
    grep -qF ',"'\''=1+""x""",' r.csv
    grep -qF ',"a|b,é",' r.csv
    grep -qF '| a\|b,é |' r.md
    grep -qF '| &lt;b\>\*%s\* |' r.md
    for format in json jmh gbench bencher; do
        "$GCBENCH" report r.json --format=$format | jq -r '.. | strings, (objects | keys[])' >texts
        if [[ $format == jmh ]]; then sed -i 's/^-1/=1/' texts; fi # Its viewers split at "=".
        grep -qF '=1+"x"' texts
        grep -qF 'a|b,é' texts
    done
}

@test "a damaged result is refused, with the file and the place" {
    head -c 500 "$SAMPLE" >cut.json
    refuses "cut.json: line 1, column 500" report cut.json
    echo '{"benchmarks": []}' >foreign.json
    refuses "foreign.json: .format: not a gcbench result" report foreign.json
    refuses "cannot read absent.json" report absent.json
    refuses "Is a directory" report .
    truncate -s 2G huge.json
    refuses "limit of 1 GiB" report huge.json
    while IFS='|' read -r edit message; do
        jq "$edit" "$SAMPLE" >bad.json
        refuses "bad.json: $message" report bad.json
    done <<'END'
.version = 2|.version: format 2 is newer
.cases[1].forks[2].iterations[0].wall_ns = "5"|.cases[1].forks[2].iterations[0].wall_ns: expected a whole number
.cases[0].forks[0].peak_rss_bytes = -1|.cases[0].forks[0].peak_rss_bytes: expected
.cases[0].status = "fine"|.cases[0].status: 'fine' is not one of
.cases = {}|.cases: expected an array
del(.cases[0].allocator.label)|.cases[0].allocator.label: missing
.cases[0].forks[1].iterations = []|.cases[0].forks[1].iterations: an ok fork needs
.cases[0].source = 3|.cases[0].source: expected an index
.confidence = 95|.confidence: expected
END
}

@test "the schema is the program's own, and rejects a wrong type" {
    cmp <("$GCBENCH" generate schema) "$ROOT/docs/result.schema.json"
    jq '.cases[0].forks[0].round = "1"' "$SAMPLE" >bad.json
    run ! validate bad.json
    rm bad.json
}

@test "several files are shown side by side, with their machines" {
    jq '.machine.cpu = "Other CPU" | del(.cases[0])' "$SAMPLE" >other.json
    cp "$SAMPLE" first.json
    exits 0 report first.json other.json --output=both.json
    contains "$output" "first.json other.json"
    contains "$output" "Machine of other.json: Other CPU"
    holds both.json '[.sources[].file] == ["first.json", "other.json"]'
    jq '.mode = "sample"' "$SAMPLE" >sampled.json
    refuses "sample mode" report first.json sampled.json
}

@test "compare judges memory and collections, and time only when asked" {
    jq '.cases |= map(select(.status == "ok"))' "$SAMPLE" >old.json
    exits 0 compare old.json old.json
    jq '.cases[].forks[].iterations[].wall_ns *= 50' old.json >slow.json
    exits 0 compare old.json slow.json
    contains "$output" "advice"
    exits 1 compare old.json slow.json --metric=time
    jq '.cases[0].forks[].peak_rss_bytes *= 2' old.json >fat.json
    exits 1 compare old.json fat.json --output=r.json
    holds r.json '.verdict == "regression" and
        [.comparisons[] | select(.verdict == "regression") | .metric, .ratio] == ["rss", 2]'
    exits 0 compare old.json fat.json --threshold=150
    jq '.cases[0].status = "crashed"' old.json >broken.json
    exits 1 compare old.json broken.json
}

# collecting FILE COUNT,... saves one bdwgc case, whose forks collect so often.
collecting() {
    jq --argjson counts "[$2]" '.cases |= [.[1] | .forks |= [.[0] as $fork | $counts | to_entries[] | . as $n |
        $fork | .round = $n.key | .iterations[].collections = $n.value |
        if $n.value == 0 then .pause_histogram = [] else . end]]' "$SAMPLE" >"$1"
}

@test "compare judges collections and pauses that were none in some forks" {
    collecting none.json 0,0,0,0,0,0,0,0,0,0
    collecting rare.json 0,0,0,0,0,0,0,0,1,1
    collecting each.json 1,1,1,1,1,1,1,1,1,1
    exits 0 compare rare.json rare.json
    exits 0 compare each.json none.json --metric=collections,pause
    exits 4 compare none.json rare.json
    exits 1 compare none.json each.json --metric=rss,pause
    exits 1 compare rare.json each.json --metric=collections --output=r.json
    holds r.json '.comparisons[0] | .ratio == null and .message == "from 0.200 to 1"'
    jq '.seed += 1' each.json >unpaired.json
    exits 1 compare rare.json unpaired.json --metric=collections
}

@test "compare warns when one side was warmed up and the other was not" {
    exits 0 --alloc=system "${TINY[@]}" --forks=2 --output=cold.json
    exits 0 --alloc=system "${TINY[@]}" --forks=2 --warmup=2 --output=warm.json
    exits 0 compare cold.json warm.json --report-only
    contains "$stderr" "had 0 warm-up and 1 measured passes, and has 2 warm-up"
}

@test "an interval that excludes 1 is printed so, and a huge one keeps its end" {
    for shown in '1.004 (1.004-1.005)' '2000 (2000-2001)'; do
        jq --argjson factor "${shown%% *}" '.cases |= [.[0], (.[0] | .allocator.label = "other" |
            .forks[].iterations[].wall_ns |= (. * $factor + 1 | ceil))]' "$SAMPLE" >in.json
        exits 0 report in.json --confidence=50
        contains "$output" "$shown"
    done
}

@test "report refuses to put another confidence on a finding" {
    for command in soak tune gate calibrate; do
        refuses "cannot be worked out again" report "$ROOT/tests/data/result-v1-$command.json" --confidence=50
    done
}

@test "compare says what differs and what it left out" {
    jq '.cases |= map(select(.status == "ok"))' "$SAMPLE" >old.json
    jq 'del(.cases[0]) | .machine.cpu = "X" | .build.compiler = "Y"' old.json >new.json
    exits 0 compare old.json new.json
    contains "$output" "on system: only in old.json"
    contains "$stderr" "machine differs"
    contains "$stderr" "build differs"
    jq '.cases[0].revision = 2' old.json >new.json
    exits 4 compare old.json new.json
    contains "$output" "revision differs"
    jq '.complete = false' old.json >new.json
    exits 4 compare old.json new.json
    jq '.cases[].threads = 2' old.json >new.json
    exits 4 compare old.json new.json
}

@test "no two cases export under one name" {
    exits 0 --alloc='system:as=a=1,system:as=a-1' --live=64K,65K --threads=1,2 --forks=1 --output=r.json
    "$GCBENCH" report r.json r.json --format=jmh >jmh.out
    holds jmh.out '(map([.benchmark, .params]) | unique | length) == 16 and all(.[].params[]; test("[= ]") | not)'
    "$GCBENCH" report r.json r.json --format=bencher >bencher.out
    holds bencher.out 'length == 16'
    "$GCBENCH" report r.json r.json --format=gbench >gbench.out
    holds gbench.out '[.benchmarks[].name] | unique | length == 16'
}

@test "a command of several lines is shown so that it can be pasted" {
    exits 0 exec --alloc=system --forks=1 --format=markdown -- sh -c $'echo a >seen\n\techo b >>seen'
    rm seen
    eval "exits 0 $(sed -n 's/^    gcbench //p' <<<"$output")"
    [[ $(xargs <seen) == "a b" ]]
}

@test "wide characters line up, and no format passes an escape on" {
    exits 0 --alloc=system:as=系统分配器,system:as=plain "${TINY[@]}" --forks=2 --output=r.json
    [[ $(grep '^系统.*iB$' <<<"$output" | LC_ALL=C.UTF-8 wc -L) -eq $(grep '^plain .*iB$' <<<"$output" | LC_ALL=C.UTF-8 wc -L) ]]
    jq -c '.cases[0].allocator.label = "a\u001b[2Jb\u009bc"' r.json >escape.json
    for format in text markdown csv classic; do
        exits 0 report escape.json --format="$format"
        [[ $output != *$'\e'* && $output != *$'\xc2\x9b'* ]]
    done
}

@test "a number that jq writes with twenty digits is read" {
    sed 's/"cases":/"wide":51128452900000000000,&/' "$SAMPLE" >wide.txt
    grep -q '"wide"' wide.txt
    exits 0 report wide.txt
}

# bats test_tags=wide
@test "Google Benchmark's compare.py reads the gbench export" {
    "$GCBENCH" report "$SAMPLE" --format=gbench >old.json
    jq '.cases[].forks[].iterations[].wall_ns *= 2' "$SAMPLE" >slow.json
    "$GCBENCH" report slow.json --format=gbench >new.json
    run -0 /usr/bin/python3 /usr/share/benchmark/compare.py --no-color benchmarks old.json new.json
    [[ $output =~ /bdwgc\ +\+1\.0000\  ]]
}

# bats test_tags=wide
@test "output is the same under a German locale" {
    localedef -i de_DE -f UTF-8 "$PWD/de_DE.UTF-8"
    german=(env LOCPATH="$PWD" LC_ALL=de_DE.UTF-8)
    [[ $("${german[@]}" printf '%.1f' 1) == 1,0 ]]
    contains "$(formats)" "text classic json csv markdown html"
    for format in $(formats); do
        cmp <("$GCBENCH" report "$SAMPLE" --format="$format" --confidence=99.5) \
            <("${german[@]}" "$GCBENCH" report "$SAMPLE" --format="$format" --confidence=99.5)
    done
}

@test "the classic format has the original's opening and memory lines" {
    exits 0 --alloc=bdwgc:heap=1M "${TINY[@]}" --forks=1 --format=classic
    # The stretch tree has 2,047 nodes of 24 bytes. A tree of 511 and 2,000 doubles stay.
    contains "$output" "Garbage Collector Test Live storage will peak at 49128 bytes. Stretching memory with a binary tree of depth 10"
    contains "$output" "Creating a long-lived binary tree of depth 8 Creating a long-lived array of 2000 doubles"
    contains "$output" "Total memory available=1048576 bytes Free memory=$((1048576 - 511 * 24 - 16000)) bytes"
}
