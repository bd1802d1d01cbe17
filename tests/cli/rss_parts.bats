#!/usr/bin/env bats
# shellcheck disable=SC2154,SC2016
# bats file_tags=wide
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
        --output=r.json -- "$BUILD/programs/layout" sparse 64 forking)
    run "$GCBENCH" soak --duration=900ms "${server[@]}"
    holds r.json '[.cases[0].forks[0].vitals[].parts.holes_bytes / $truth[0].holes_bytes - 1 | fabs] |
        length > 3 and max < 0.05' --slurpfile truth truth.json
    exits 0 exec --forks=1 "${server[@]}"
    holds r.json '.cases[0].forks[0].kept_rss_bytes / $truth[0].rss_bytes - 1 | fabs < 0.05' --slurpfile truth truth.json
}

@test "a steady RSS far above live data is remarked on, with its part" {
    soak system "$BUILD/programs/layout" dropped 32
    says stable
    # It keeps one block in 64.
    [[ $(tr '\n' ' ' <<<"$output") =~ RSS\ is\ 6[0-9]\.[0-9]\ times\ live\ data:\ [23][0-9.]+\ MiB\ of\ it\ is\ idle ]]
}

@test "growth in a program's own maps, or in its threads' stacks, is its own leak" {
    ticking mapper 'own_map(8192); free(malloc(100))'
    soak jemalloc ./mapper
    says program-leak own-maps
    holds r.json '.cases[0].diagnosis.sites[0] | .function == "own_map" and .kind == "maps" and .lost == null'
    PRELUDE='void *idle(void *unused) { char frame[20000]; memset(frame, 1, sizeof frame); pause(); }' \
        ticking starter 'pthread_t thread; if (tick % 4 == 0) pthread_create(&thread, 0, idle, 0)'
    soak system ./starter
    says program-leak stacks
    contains "$output" "started by main"
}

@test "addresses that the heap gave up and the program then maps are not idle" {
    START='free(memset(malloc(40 << 20), 1, 40 << 20)); own_map(40 << 20)' ticking reuser ''
    SOAK_DURATION=300ms soak system ./reuser
    holds r.json '.cases[0].diagnosis.end | .idle_bytes < 1e6 and (.own_maps_bytes / 1048576 - 40 | fabs < 0.1)'
}

@test "what the kernel can drop is no leak" {
    ticking lazy 'madvise(own_map(1 << 17), 1 << 17, MADV_FREE)'
    soak system ./lazy
    holds r.json '.cases[0].diagnosis | .verdict != "program-leak" and .end.lazy_free_bytes > 4e7'
    head -c 16M /dev/zero >file
    START='char *file = mmap(0, 16 << 20, 1, MAP_PRIVATE, open("file", 0), 0)' ticking reader 'last = (void *)(long)file[tick * 8192]'
    soak system ./reader
    says stable
}

@test "growth of unseen origin is put on nobody" {
    ticking direct 'memset((void *)syscall(SYS_mmap, 0, 8192, 3, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), 1, 8192)'
    soak system ./direct
    says inconclusive
    contains "$output" "direct system calls"
}

@test "a function's blocks count by what is resident of them" {
    PRELUDE='void reserve(void) { last = malloc(1 << 20); }' ticking reserver 'if (tick % 16 == 0) reserve(); lose(); lose()'
    soak system ./reserver
    says program-leak
    holds r.json '.cases[0] | .diagnosis.sites[0].function == "lose" and .diagnosis.sites[0].live_bytes < .forks[0].peak_rss_bytes'
}

@test "a program whose script replaces the preloads is soaked, and not called invalid" {
    ticking loser 'lose()'
    soak system env LD_PRELOAD= ./loser
    says inconclusive
    contains "$output" "loser could not be watched"
}

@test "a block that is only now being filled is no leak" {
    START='char *ring = malloc(64 << 20)' ticking filler 'memset(ring + tick * 8192, 1, 8192)'
    soak system ./filler
    says inconclusive
    contains "$output" "still filling memory that it already had"
}

@test "a process that cannot be watched is named, and gets no made-up part" {
    ticking hermit 'last = memset(malloc(90000), 1, 90000); usleep(200000)' -static 2>/dev/null
    soak system sh -c './hermit & while :; do :; done'
    says inconclusive
    contains "$output" "hermit could not be watched"

    START='prctl(PR_SET_DUMPABLE, 0)' ticking shy lose\(\)
    local plain=()
    if [[ $(id -u) -eq 0 ]]; then plain=(setpriv --bounding-set=-all); fi
    run -4 "${plain[@]}" "$GCBENCH" soak --alloc=system --duration=500ms --output=r.json -- ./shy
    contains "$output" "does not let gcbench read the memory of shy"
    holds r.json '.cases[0] | .diagnosis.end == null and .forks[0].vitals[-1].live_bytes == null'
}

@test "with no pagemap, a leak of blocks is still found, and nothing else is said" {
    compile deny.so '#define _GNU_SOURCE
        #include <string.h>
        #include <sys/syscall.h>
        #include <unistd.h>
        int open64(const char *path, int flags, int mode) { return strstr(path, "pagemap") ? -1 : syscall(SYS_openat, -100, path, flags, mode); }' -shared -fPIC
    LD_PRELOAD=./deny.so soak system "$GROWER" leak
    says program-leak
    holds r.json '.cases[0] | .diagnosis.end == null and .diagnosis.sites[0].lost == null and all(.forks[0].vitals[]; .parts == null)'
    LD_PRELOAD=./deny.so soak system "$GROWER" steady
    says inconclusive
    contains "$output" "does not say which pages of grower are resident"
}

@test "a runtime that maps its memory at random addresses is still counted" {
    START='srandom(1); for (int i = 0; i < 3000; i++) munmap(mmap((void *)(random() % 60000 << 30), 4096, 3, 34, -1, 0), 4096)' \
        ticking scatterer 'memset(mmap((void *)(random() % 60000 << 30), 8192, 3, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), 1, 8192)'
    soak system ./scatterer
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
