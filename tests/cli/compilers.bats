#!/usr/bin/env bats
# shellcheck disable=SC2154,SC2016
# bats file_tags=wide
load common

@test "bdwgc collects as often when built with clang" {
    build_in "$BUILD/clang" CC=clang CFLAGS='-O2 -Werror' "$BUILD"/clang/libexec/worker-{bdwgc,copying,malloc-sample,pool}
    check_collections "bdwgc:worker=$BUILD/clang/libexec/worker-bdwgc"
}

@test "threads are clean under ThreadSanitizer, and workers under ASan and UBSan" {
    for sanitizer in thread address,undefined; do
        folder=$BUILD/${sanitizer%,*}
        build_in "$folder" CFLAGS="-O1 -g -fsanitize=$sanitizer -fno-sanitize-recover=all" \
            "$folder"/libexec/worker-{malloc,malloc-sample,pool,tlsf}
        # These runtimes cannot cope with all of a new kernel's randomness.
        common=(--workload=all --live=128K --threads=2 --forks=1 --wrapper="setarch -R")
        exits 0 "${common[@]}" --iterations=2 \
            --alloc="system:worker=$folder/libexec/worker-malloc,pool:worker=$folder/libexec/worker-pool,tlsf:worker=$folder/libexec/worker-tlsf"
        exits 0 --workload=serve --rate=200 --span=200ms "${common[@]:1}" \
            --alloc="system:worker=$folder/libexec/worker-malloc,tlsf:worker=$folder/libexec/worker-tlsf"
        exits 0 "${common[@]}" --mode=sample --alloc="system:worker=$folder/libexec/worker-malloc"
    done
}

@test "replay is clean under ThreadSanitizer" {
    build_in "$BUILD/thread" CFLAGS="-O1 -g -fsanitize=thread -fno-sanitize-recover=all" "$BUILD/thread/libexec/worker-malloc"
    random_trace 4 >t.txt
    exits 0 --trace=t.txt --forks=2 --wrapper="setarch -R" --alloc="system:worker=$BUILD/thread/libexec/worker-malloc"
}
