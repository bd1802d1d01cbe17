#!/usr/bin/env bats
# shellcheck disable=SC2154,SC2016
# bats file_tags=wide
load common
load page

SAMPLES=$ROOT/tests/data

browse() {
    timeout 120 /usr/bin/python3 "$BATS_TEST_DIRNAME/browser.py" "$@"
}

@test "every kind of result loads in Chromium with no error, request or crowded label" {
    command -v chromium || skip "no Chromium on PATH"
    long=bdwgc:incremental=1:pause-target=1ms:interior-pointers=0:free-space-divisor=6
    exits 3 --preset=0xbench --forks=2 --output=crowd.html --output=crowd.json \
        --alloc="system,bdwgc,jemalloc,mimalloc,musl,pool,$long,bdwgc:heap=2M,$MOCKS/crashing.so" \
        --alloc='system:as=<script>x</script>,system:as="><img src=x>,jemalloc:dirty_decay_ms=0'
    exits 0 --workload=all --live=512K --idle=0 --forks=2 --alloc=system,bdwgc,mimalloc --output=suite.html
    exits 0 --alloc=system,bdwgc --live=64K,256K,1M --threads=1,2 --forks=2 --mode=thrpt --output=sweep.html
    exits 0 report crowd.json "$SAMPLES/result-v1.json" --output=two.html
    for sample in "$SAMPLES"/result-v*.json; do
        exits 0 report "$sample" --output="$(basename "$sample" .json).html"
    done
    browse ./*.html
    grep -qF '<span>&#60;script&#62;x&#60;/script&#62;</span>' crowd.html
    [[ $(sections suite.html) == 'scores phases memory pauses tradeoff scorecard figures setting' ]]
    [[ $(finding suite.html) == 'Over the suite, '* ]]
    [[ $(section sweep.html sweeps | grep -c '<figure>') -eq 10 ]]
}

@test "the browser check notices a request, a console error, a script and an overlap" {
    command -v chromium || skip "no Chromium on PATH"
    "$GCBENCH" report "$SAMPLES/result-v1.json" --format=html |
        sed -E "s/ x='[0-9.]+%' y='14'/ x='50%' y='14'/g; s/^<\/html>/<img src=absent.png><script><\/script>/" >bad.html
    run ! browse bad.html
    for fault in 'request: file:' 'console: ' 'script: ' 'overlap: '; do
        contains "$output" "$fault"
    done
}
