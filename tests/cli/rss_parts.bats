#!/usr/bin/env bats
# shellcheck disable=SC2154,SC2016
# bats file_tags=wide,sanitized
load common
load leaks

@test "the parts of RSS are those that a program works out for itself" {
    parts_are_true system sparse 48 threads
    parts_are_true jemalloc awkward 48 untouched
    parts_are_true mimalloc dropped 48 fork
    parts_are_true system mapped 48
}

@test "every figure counts a heap once while children that share it come and go" {
    local server=(--alloc=system --prepare='rm -f truth.json' --ready='test -s truth.json' --load='sleep 0.2'
        --output=r.json -- "$PROGRAMS/layout" sparse 64 forking)
    run "$GCBENCH" soak --duration=900ms "${server[@]}"
    holds r.json '[.cases[0].forks[0].vitals[].parts.holes_bytes / $truth[0].holes_bytes - 1 | fabs] |
        length > 3 and max < 0.05' --slurpfile truth truth.json
    exits 0 exec --forks=1 "${server[@]}"
    holds r.json '.cases[0].forks[0].kept_rss_bytes / $truth[0].rss_bytes - 1 | fabs < 0.05' --slurpfile truth truth.json
}

@test "a steady RSS far above live data is remarked on, with its part" {
    soak system "$PROGRAMS/layout" dropped 32
    says stable
    # It keeps one block in 64.
    [[ $(tr '\n' ' ' <<<"$output") =~ RSS\ is\ 6[0-9]\.[0-9]\ times\ live\ data:\ [23][0-9.]+\ MiB\ of\ it\ is\ idle ]]
}

@test "growth in a program's own maps, or in its threads' stacks, is its own leak" {
    soak jemalloc "$TICKER" mapping
    says program-leak own-maps
    holds r.json '.cases[0].diagnosis.sites[0] | .function == "own_map" and .kind == "maps" and .lost == null'
    soak system "$TICKER" starting_threads
    says program-leak stacks
    contains "$output" "started by starting_threads"
}

@test "addresses that the heap gave up and the program then maps are not idle" {
    run "$GCBENCH" soak --alloc=system --duration=300ms --ready='test -e mapped' --load='sleep 0.1' --output=r.json \
        -- "$TICKER" mapping_freed_addresses
    holds r.json '.cases[0].diagnosis.end | .idle_bytes < 1e6 and (.own_maps_bytes / 1048576 - 40 | fabs < 0.1)'
}

@test "what the kernel can drop is no leak" {
    soak system "$TICKER" freeing_lazily
    holds r.json '.cases[0].diagnosis | .verdict != "program-leak" and .end.lazy_free_bytes > 4e7'
    head -c 16M /dev/zero >file
    soak system "$TICKER" reading_a_file
    says stable
}

@test "growth of unseen origin is put on nobody" {
    soak system "$TICKER" mapping_directly
    says inconclusive
    contains "$output" "direct system calls"
}

@test "a function's blocks count by what is resident of them" {
    soak system "$TICKER" reserving
    says program-leak
    holds r.json '.cases[0] | .diagnosis.sites[0].function == "lose" and .diagnosis.sites[0].live_bytes < .forks[0].peak_rss_bytes'
}

@test "a program whose script replaces the preloads is soaked, and not called invalid" {
    soak system env LD_PRELOAD= "$TICKER" losing
    says inconclusive
    contains "$output" "ticker could not be watched"
}

@test "a process that cannot be watched is named, and gets no made-up part" {
    rebuild hermit ticker.c -static -pthread -ldl 2>/dev/null
    soak system sh -c './hermit losing & wait'
    says inconclusive
    contains "$output" "hermit could not be watched"

    local plain=()
    if [[ $(id -u) -eq 0 ]]; then plain=(setpriv --bounding-set=-all); fi
    run -4 "${plain[@]}" "$GCBENCH" soak --alloc=system --duration=500ms --output=r.json -- "$TICKER" undumpable
    contains "$output" "does not let gcbench read the memory of ticker"
    holds r.json '.cases[0] | .diagnosis.end == null and .forks[0].vitals[-1].live_bytes == null'
}

@test "with no pagemap, a leak of blocks is still found, and nothing else is said" {
    LD_PRELOAD=$MOCKS/no_pagemap.so soak system "$GROWER" leak
    says program-leak
    holds r.json '.cases[0] | .diagnosis.end == null and .diagnosis.sites[0].lost == null and all(.forks[0].vitals[]; .parts == null)'
    LD_PRELOAD=$MOCKS/no_pagemap.so soak system "$GROWER" steady
    says inconclusive
    contains "$output" "does not say which pages of grower are resident"
}

@test "a runtime that maps its memory at random addresses is still counted" {
    soak system "$TICKER" mapping_at_random
    says program-leak own-maps
}

@test "the parts of RSS are true on every malloc: with threads, after a fork, untouched, and in huge pages" {
    local allocator shape variants=(threads fork untouched huge)
    for allocator in system jemalloc mimalloc tcmalloc scudo; do
        for shape in dense sparse dropped mapped; do
            for variant in "" "${variants[@]}"; do
                # Each variant meets each shape on some allocator; GCBENCH_TEST_ALL tries them all.
                if [[ -n ${GCBENCH_TEST_ALL:-} || $variant == "${variants[0]}" ]]; then
                    parts_are_true "$allocator" "$shape" 256 "$variant"
                fi
            done
            variants=("${variants[@]:1}" "${variants[0]}")
        done
        variants=("${variants[@]:1}" "${variants[0]}")
    done
}
