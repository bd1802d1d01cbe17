#!/usr/bin/env bats
# shellcheck disable=SC2154,SC2016
load common

copy_sources() {
    cp -r "$ROOT"/{allocators,arrays,harness,trees} .
}

@test "the layout check rejects a circle of includes, and one of calls" {
    copy_sources
    run -0 "$ROOT/scripts/check-includes.sh" .
    echo '#include "harness/plan/plan.h"' >>harness/plan/sizing.h
    run -1 "$ROOT/scripts/check-includes.sh" .
    contains "$output" "harness/plan/sizing"
    copy_sources
    printf 'static void f(void)\n{\n    tune_run(0);\n}\n' >>harness/tune/tuner.c
    run -1 "$ROOT/scripts/check-includes.sh" .
    contains "$output" "in a circle"
}

@test "the layout check rejects an include that points up, and a crowded folder" {
    copy_sources
    echo '#include "harness/model/result.h"' >harness/stats/extra.c
    touch harness/gate/extra{1..15}.c
    run -1 "$ROOT/scripts/check-includes.sh" .
    contains "$output" "harness/stats must not include"
    contains "$output" "the limit is 15"
}

@test "outside allocators/, no code holds an allocator's name as a string" {
    # "worker" is also a key of every SPEC.
    names=$(sed -n 's/^    X(\(.*\)) \\$/\1/p' "$ROOT/allocators/catalog.c" | grep -vx worker | paste -sd'|')
    [[ $names == *bdwgc* ]]
    # The witness replaces the C library's function of that name.
    run -1 grep -rnE --exclude=exec_hooks.c "\"($names|glibc)\"" "$ROOT"/{harness,trees,arrays}
}
