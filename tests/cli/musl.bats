#!/usr/bin/env bats
# shellcheck disable=SC2154,SC2016
# bats file_tags=wide
load common

setup_file() {
    musl-gcc -g -D_GNU_SOURCE -I"$ROOT" -fno-builtin -pthread -Wl,--eh-frame-hdr \
        "$ROOT/tests/programs/grower.c" -o "$BATS_FILE_TMPDIR/grower"
}

@test "exec measures a musl program, PIE or not, on musl's malloc and on a library built for it" {
    musl-gcc -shared -fPIC -fno-builtin -o bump.so "$ROOT/tests/mocks/bump.c"
    for kind in -pie '-no-pie -fno-pie'; do
        # shellcheck disable=SC2086
        musl-gcc $kind -fno-builtin -x c -o churn - <<<'#include <stdlib.h>
            void (*volatile release)(void *);
            int main(void) { release = free; for (int i = 0; i < 40000; i++) { char *p = malloc(200); *p = 1; release(p); } }'
        exits 0 exec --alloc=system,./bump.so --forks=2 --output=r.json -- ./churn
        holds r.json '[.cases[].summary.peak_rss_bytes.mean] | .[1] - .[0] > 6e6'
        holds r.json '.cases[0].allocator.version == null and all(.warnings[]; .code != "few-allocations")'
    done
    refuses "machine's own build" exec --alloc=jemalloc -- ./churn
    refuses "has no settings" exec --alloc=system:arena_max=1 -- ./churn
}

@test "soak names the leak in a musl program, and record traces it" {
    exits 1 soak --alloc=system --duration=3s --output=r.json -- "$BATS_FILE_TMPDIR/grower" leak
    holds r.json '.cases[0].diagnosis.sites[0].function == "remember_session"'
    run "$GCBENCH" record --output=trace --timeout=300ms -- "$BATS_FILE_TMPDIR/grower" leak
    exits 0 --trace=trace --alloc=system --forks=1
}
