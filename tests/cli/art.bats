#!/usr/bin/env bats
# shellcheck disable=SC2154,SC2016,SC2030,SC2031
# bats file_tags=wide
load common

setup_file() {
    BUNDLE=$(bundle "$(dpkg --print-architecture)")
    export BUNDLE ART_CLASSES=$BATS_FILE_TMPDIR/classes
    javac -d "$ART_CLASSES" "$ROOT/tests/mocks/art/dalvik/system/VMDebug.java"
}

@test "the bundle's dex verifies, and needs nothing that ART lacks" {
    tar -xzf "$BUNDLE"
    dexdump -c gcbench-*/libexec/worker.dex
    dexdump -d gcbench-*/libexec/worker.dex >listing
    grep -q "Class descriptor  : 'Lgcbench/Main;'" listing
    run -1 grep -E 'java/lang/management|com/sun|invoke-custom|java/util/(stream|function)' listing
}

@test "art runs through adb, with counts from the runtime and pauses from its log" {
    mkdir bin
    ln -s "$ROOT/tests/mocks/adb.sh" bin/adb
    ln -s "$ROOT/tests/mocks/art/dalvikvm" bin/
    printf '#!/bin/sh\necho 12\n' >bin/getprop
    chmod +x bin/getprop
    export PATH=$PWD/bin:$PATH BOOTCLASSPATH=core.jar ART_LOG=$PWD/log
    device=(--target=adb --bundle="$BUNDLE" --target-dir="$PWD/device" --preset=0xbench --forks=1)
    exits 0 "${device[@]}" --alloc=art:heap=32M:option='-Xgc\:CMS',bdwgc --mode=ss --output=r.json
    holds r.json '.cases[0] | .allocator.effective.gc == "concurrent copying" and (.forks[0] |
        (.pauses | length) == 2 * $logged and .pause_max_ns == 100000 and .paused_in_1ms_ns == null and (.iterations[0] |
        .collections == $logged and .gc_ns == 183000 * $logged and .stall_ns == 1000000 * ($logged / 3 | floor)))' \
        --argjson logged "$(wc -l <log)"
    holds r.json '[.cases[].forks[0].checksum] | unique | length == 1'
    holds r.json '.cases[0].allocator.version == "Android 12"'
    exits 0 "${device[@]}" --alloc=art:heap=24M,96M --mode=ss --output=r.json
    holds r.json '[.cases[].summary.collections.mean] | .[0] > 2 * .[1]'
    exits 3 "${device[@]}" --alloc=art:heap=3M --output=r.json
    holds r.json '.cases[0].status == "oom"'
    refuses "Unrecognized option -Xnonsense" "${device[@]}" --alloc=art:option=-Xnonsense
}
