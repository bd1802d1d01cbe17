#!/usr/bin/env bats
# shellcheck disable=SC2154,SC2016
load common
load page

SAMPLES=$ROOT/tests/data

@test "every fork is a dot, placed by its value, and every collection a stroke" {
    jq '.cases |= [.[0]] | .cases[0].forks |= [.[:3] | to_entries[] |
        .value.iterations[].wall_ns = (.key + 1) * 1e8 | .value] | .confidence = 0.5' \
        "$SAMPLES/result-v1.json" >r.json
    exits 0 report r.json --output=r.html
    dots=$(section r.html scores | grep -oP "class='dot'[^>]* cx='\K[0-9.]+" | xargs)
    [[ $dots == '32.1 64.1 96.2' ]]
    grep -qF "x='64.1%' y='14'>200 ms</text>" r.html
    grep -qF "<use href='#s0' stroke='none' x='64.1%'" r.html
    [[ $(finding r.html) == 'system takes 200 ± 47.1 ms a pass, and peaks at 2.20 MiB.' ]]

    exits 0 --alloc=bdwgc:heap=16M --preset=0xbench --forks=1 --output=gc.html --output=gc.json
    holds gc.json '.cases[0].forks[0].pauses | length == $n and $n > 2' \
        --argjson n "$(section gc.html memory | grep -o v14 | wc -l)"
}

@test "a timeline says so when its fork's peak is not the usual one" {
    exits 0 --alloc=system --preset=0xbench --forks=3 --output=r.json
    jq '.cases[0].forks[].peak_rss_bytes = 8388608' r.json >usual.json
    jq '.cases[0].forks[0].peak_rss_bytes *= 2' usual.json >unlucky.json
    exits 0 report usual.json --output=usual.html
    exits 0 report unlucky.json --output=unlucky.html
    [[ $(section usual.html memory) != *untypical* ]]
    contains "$(section unlucky.html memory)" 'system (untypical: the median fork peaks at 8.00 MiB)'
}

@test "only charts that have data appear, and the page ends with its command" {
    exits 0 --alloc=system --workload=churn --live=64K --forks=2 --output=r.html
    [[ $(sections r.html) =~ ^scores\ (memory\ )?figures\ setting$ ]]
    grep -qF '<pre>gcbench run --alloc=system --workload=churn --live=64K --forks=2' r.html
    exits 3 --alloc="$MOCKS/crashing.so" "${TINY[@]}" --output=failed.html
    [[ $(finding failed.html) == 'No case has a score.' && $(sections failed.html) != *scores* ]]
    for command in tune:tune soak:soak gate:verdicts calibrate:noise; do
        exits 0 report "$SAMPLES/result-v1-${command%:*}.json" --output=r.html
        [[ $(sections r.html) == "${command#*:} figures setting" && -n $(finding r.html) ]]
    done
}

@test "an allocator keeps its colour, whatever else is in the result" {
    exits 0 --alloc=system,bdwgc:batch=1,bdwgc,mimalloc "${TINY[@]}" --forks=1 --output=a.html
    exits 0 --alloc=mimalloc,bdwgc "${TINY[@]}" --forks=1 --output=b.html
    colours() {
        grep -ohP "class='\Kc\d(?=[^>]*><title>$1<)|<span>$1</span><span>[^<]*</span></div><svg>(<line[^>]*>)*<g class='\Kc\d" a.html b.html | sort -u
    }
    [[ $(colours bdwgc) == c1 && $(colours mimalloc) == c3 && $(colours bdwgc:batch=1) == c2 ]]
}

@test "an interval with no upper end is drawn as cut, and a long sweep says what it left out" {
    jq '.comparisons |= [.[0] | .low = 0 | .high = null]' "$SAMPLES/result-v1-gate.json" >r.json
    exits 0 report r.json --output=r.html
    grep -qE "class='cut'[^>]* x1='0.0%' y1='50.0%' x2='100.0%'" r.html
    exits 0 --alloc=system --workload=churn --slots="$(seq -s, 16 65)" --forks=1 --output=r.html
    grep -qF '2 more charts of this kind are left out' r.html
    [[ $(finding r.html) == 'Scores run from '* ]]
}

@test "every kind of result has a main chart that is well-formed SVG, in which labels stay text" {
    exits 0 "${TINY[@]}" --alloc='system:as=<b>&amp,mimalloc' --forks=2 --output=run.svg
    for sample in "$ROOT"/tests/data/result-v*.json; do
        exits 0 report "$sample" --output="$(basename "$sample").svg"
    done
    /usr/bin/python3 - ./*.svg <<'END'
import sys
from xml.etree import ElementTree
for name in sys.argv[1:]:
    texts = [node.text for node in ElementTree.parse(name).iter("{http://www.w3.org/2000/svg}text")]
    assert len(texts) > 3, name
    assert name != "./run.svg" or "<b>&amp" in texts
END
}
