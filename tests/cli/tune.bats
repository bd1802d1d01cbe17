#!/usr/bin/env bats
# shellcheck disable=SC2154,SC2016
load common

@test "a budget that nothing fits exits 1, and names one that does" {
    exits 1 tune --alloc=system --live=2M --memory-limit=1M --max-time=10s --output=r.json
    [[ $output =~ --memory-limit=([0-9]+[KM]) ]]
    holds r.json '.recommendation == null'
    holds r.json '.tuning as $named | [.cases[] | select(.allocator.spec == $named.smallest_spec) | .forks[].peak_rss_bytes] |
        length > 0 and max < $named.smallest_budget_bytes'
    exits 0 tune --alloc=system --live=2M --memory-limit="${BASH_REMATCH[1]}" --max-time=2s
}

@test "a search that runs out of time says so" {
    exits 0 tune --alloc=system,jemalloc "${TINY[@]}" --memory-limit=64M --max-time=1ms --output=r.json
    holds r.json '.recommendation != null and any(.warnings[]; .code == "max-time")'
    exits 0 tune --alloc=system "${TINY[@]}" --memory-limit=64M --output=r.json
    holds r.json 'all(.warnings[]; .code != "max-time")'
}

@test "a default that may only have lacked time for its long fork is not said to break a limit" {
    jq '.recommendation += {baseline: "bdwgc", low: 0.9}' "$ROOT/tests/data/result-v1-tune.json" >r.json
    exits 0 report r.json
    contains "${output//$'\n'/ }" "bdwgc itself was not shown to keep to the limits"
}

@test "a gain in another figure is not called speed" {
    jq '.metric = "cpu" | .recommendation += {baseline: "bdwgc", speedup: 2, low: 1.5, high: 2.5}' "$ROOT/tests/data/result-v1-tune.json" >r.json
    exits 0 report r.json
    contains "${output//$'\n'/ }" "times as good as bdwgc in CPU"
}

@test "a pause limit rules the collector out, and leaves a malloc" {
    exits 0 tune --alloc=bdwgc,mimalloc --live=1M --max-pause=1us --memory-limit=64M --max-time=2s --output=r.json
    holds r.json '.recommendation | (.spec | startswith("mimalloc")) and (.steps[0].text | startswith("LD_PRELOAD="))'
    exits 1 tune --alloc=bdwgc --live=1M --max-pause=1us --max-time=1s
}

@test "advice names the calls and the risks that go with a setting" {
    exits 0 tune --alloc=bdwgc:heap=4M:batch=1:interior-pointers=0 --live=256K --max-time=1s
    contains "$output" "GC_INITIAL_HEAP_SIZE=4194304"
    contains "$output" "need a change of code"
    contains "$output" "GC_set_all_interior_pointers(0)"
    contains "$output" "not safe"
}

@test "a winner is confirmed beside the fastest untuned allocator, not a slow one" {
    exits 0 tune --alloc="$MOCKS/spinning.so",bdwgc --live=1M --memory-limit=64M --max-time=2s --output=r.json
    holds r.json '[.cases[] | select(.stage == "confirm").allocator.label][-1] == "bdwgc"'
}

@test "defaults that time out are a failure, not a budget too small" {
    exits 3 tune --alloc="$MOCKS/hanging.so" "${TINY[@]}" --timeout=200ms --max-pause=1ms --output=r.json
    contains "$output" "no candidate completed"
    contains "$stderr" "was not tuned"
    holds r.json '.tuning.budget_bytes == null'
}

@test "tune refuses a sweep, and the pool" {
    refuses "no lists" tune --max-depth=4,6
    refuses "never recommended" tune --alloc=pool
}

@test "the variables that it advises start a real program" {
    exits 0 tune --alloc='bdwgc:incremental=1:heap=16M:markers=1:env=GC_LOG_FILE=a log' --live=128K --memory-limit=24M --max-time=1s --output=r.json
    holds r.json '[.recommendation.steps[] | select(.kind == "env").text | sub("=.*"; "")] | contains(["GC_ENABLE_INCREMENTAL", "GC_MAXIMUM_HEAP_SIZE", "GC_MARKERS"])'
    holds r.json '[.recommendation.steps[] | select(.kind == "call" and (.text | test("mark")))] == []'
    run bash -c "$(jq -r '[.recommendation.steps[] | select(.kind == "env").text] | join(" ")' r.json) guile -c '(display 42)'"
    [[ $status -eq 0 && $output == 42 ]]
}

@test "a setting that can break a correct program is not tried unasked, and advice has no note" {
    exits 0 tune --alloc=bdwgc --live=1M --memory-limit=16M --max-pause=1s --max-time=2s --output=r.json
    holds r.json '[.cases[].allocator.label | select(test("interior|incremental"))] == []'
    holds r.json '[.recommendation.steps[]? | select(.kind == "note")] == []'
}

# bats test_tags=wide
@test "it finds the smallest heap, and points to curve" {
    exits 0 tune --alloc=bdwgc:batch=0:markers=1:interior-pointers=1 --live=3M --max-time=30s --output=r.json
    contains "$output" "gcbench curve shows what each size costs"
    holds r.json '.tuning.budget_bytes == 2 * .cases[0].forks[0].peak_rss_bytes'
    smallest=$(jq .tuning.smallest_heap_bytes r.json)
    exits 3 --live=3M --forks=1 --alloc="bdwgc:heap=$smallest,bdwgc:heap=$((smallest * 3 / 4))" --output=check.json
    holds check.json '[.cases[].status] == ["ok", "oom"]'
}

# bats test_tags=wide
@test "the recommendation is confirmed on fresh forks, and keeps to the budget" {
    exits 0 tune --alloc=bdwgc:as=mine --preset=0xbench --memory-limit=32MB --max-time=12s --interleave=off --output=r.json
    spec=$(jq -r .recommendation.spec r.json)
    contains "$output" "--alloc=$spec"
    holds r.json '[.cases[] | select(.stage == "confirm")] as $c | .recommendation |
        (.spec | IN($c[].allocator.label)) and ($c[0].forks | length) >= 4'
    holds r.json '[.cases[] | select(.stage == "confirm")] as $c | .recommendation |
        def own: [.wall_ns - (.waiting_ns // 0), ([.cpu_ns, .wall_ns] | min)] | max;
        def gain(clock): [$c[].forks | map([.iterations[] | select(.warmup | not) | clock] | add / length | log) | add / length] | .[1] - .[0];
        (.speedup | log) - gain(own) | fabs < 1e-9'
    holds r.json 'any(.cases[]; .allocator.settings.heap and .allocator.settings.batch)'
    exits 0 --alloc="$spec" --preset=0xbench --memory-limit=32MB --forks=5
}

# bats test_tags=wide
@test "a heap that one pass would not fill still keeps to the budget in a long run" {
    exits 0 tune --alloc=bdwgc --live=1M --memory-limit=40M --max-time=3s --output=r.json
    holds r.json 'any(.cases[]; .stage == "steady" and .summary.collections.mean > 0)'
    exits 0 --alloc="$(jq -r .recommendation.spec r.json)" --live=1M --iterations=20 --forks=1 --memory-limit=40M
}
