#!/usr/bin/env bats
# shellcheck disable=SC2154,SC2016
# bats file_tags=wide
load common

@test "the package builds from the source archive, satisfies lintian, and runs once moved" {
    DEB_BUILD_OPTIONS=noopt build_in "$PWD/dist" deb
    package=dist/gcbench_$(version)_$(dpkg --print-architecture).deb
    [[ $(dpkg-deb --field "$package" Depends) == *libgc1* && $(dpkg-deb --field "$package" Recommends) == *libjemalloc2* ]]
    # The project has no licence.
    [[ $(lintian "$package" 2>/dev/null | grep '^[EW]') == "E: gcbench: no-copyright-file" ]]
    dpkg-deb --extract "$package" stage
    mv stage/usr "my tools"
    GCBENCH="my tools/bin/gcbench" exits 0 --alloc=bdwgc,jemalloc --preset=0xbench --forks=2
    contains "$output" "Collections"
    make -s -C "my tools/share/gcbench" worker BACKEND="my tools/share/gcbench/allocators/copying" OUT="my worker"
    GCBENCH="my tools/bin/gcbench" exits 0 "${TINY[@]}" --alloc="worker:run='./my worker':heap=1M" --forks=1
    GCBENCH="my tools/bin/gcbench" exits 0 check-malloc --alloc="$MOCKS/faulty.so"
    GCBENCH="my tools/bin/gcbench" exits 0 exec --suite=standard --alloc=system --dry-run
    contains "$output" "python-threads"
    [[ -s "my tools/share/man/man1/gcbench.1.gz" && -s "my tools/share/bash-completion/completions/gcbench" ]]
}

@test "a missing libgc or JDK does not break the build" {
    printf '#!/bin/sh\ncase "$*" in *bdw-gc*) exit 1 ;; esac\nexec pkg-config "$@"\n' >without-gc
    chmod +x without-gc
    build_in "$PWD/b" PKG_CONFIG="$PWD/without-gc" CFLAGS=-O0 MUSL_CC= JAVAC=
    [[ ! -e b/libexec/worker-bdwgc ]]
    GCBENCH=b/gcbench exits 0 "${TINY[@]}" --forks=1 --output=r.json
    holds r.json '[.cases[].allocator.name] | index("system") and (index("bdwgc") | not)'
    GCBENCH=b/gcbench refuses "install libgc-dev" --alloc=bdwgc
    GCBENCH=b/gcbench exits 0 list
    contains "$output" "install default-jdk-headless"
}
