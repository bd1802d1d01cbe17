#!/usr/bin/env bats
# shellcheck disable=SC2154,SC2016
load ../cli/common

@test "the source archive builds, installs, and runs once moved" {
    skip_if_sanitized
    build_in "$PWD/dist" dist
    tar -xzf dist/gcbench-*.tar.gz
    ROOT=$(echo "$PWD"/gcbench-*) build_in build install DESTDIR="$PWD/stage" PREFIX=/opt/gc
    rm -r gcbench-*
    mv stage/opt/gc "my tools"
    GCBENCH="my tools/bin/gcbench" exits 0 --alloc=bdwgc,jemalloc --preset=0xbench --forks=2
    contains "$output" "Collections"
    [[ -s "my tools/share/man/man1/gcbench.1" && -s "my tools/share/bash-completion/completions/gcbench" ]]
}

@test "a missing libgc does not break the build" {
    run make -n -C "$ROOT" BUILD="$PWD/b" bdwgc_LIBS=
    [[ $status -eq 0 && $output == *worker-malloc* && $output != *worker-bdwgc* ]]
}
