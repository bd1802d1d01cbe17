#!/usr/bin/env bats
# shellcheck disable=SC2154,SC2016
# bats file_tags=wide
load common

@test "the examples build outside the checkout, conform, and stand in one table with bdwgc" {
    cp -r "$ROOT/docs/examples" "my examples"
    build_in "$PWD/b" worker BACKEND="my examples/mark-sweep" OUT=ms CFLAGS='-O2 -Werror'
    exits 0 check-worker -- ./ms
    exits 0 check-worker -- /usr/bin/python3 "my examples/python/worker.py"
    exits 0 "${TINY[@]}" --forks=2 --output=r.json \
        --alloc="bdwgc,worker:run=./ms:heap=1M,worker:run=/usr/bin/python3 'my examples/python/worker.py'"
    holds r.json '[.cases[] | .allocator.label, .status] == ["bdwgc", "ok", "mark-sweep:heap=1M", "ok", "cpython", "ok"]'
    exits 0 curve --live=1M --forks=2 --alloc=worker:run=./ms --output=r.json
    holds r.json '.curves[0].min_heap_bytes | . > 1048576 and . < 2097152'
}

@test "make worker names what is missing" {
    run -2 build_in "$PWD/b" worker BACKEND=nowhere OUT=w
    contains "$output" "nowhere has no backend.h"
    run -2 build_in "$PWD/b" worker BACKEND=nowhere
    contains "$output" "name the file to make"
}
