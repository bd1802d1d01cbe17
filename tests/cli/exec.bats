#!/usr/bin/env bats
# shellcheck disable=SC2154,SC2016
load common

MALLOCS=('--alloc=system,jemalloc,mimalloc' --forks=2)

@test "real programs and pipelines run under each malloc, which really serves them" {
    exits 0 exec "${MALLOCS[@]}" --show-output --output=r.json -- sh -c 'cat /proc/self/maps | grep -o "lib[a-z]*malloc" | uniq'
    [[ $(grep '^lib' <<<"$stderr" | sort | xargs) == "libjemalloc libjemalloc libmimalloc libmimalloc" ]]
    holds r.json '.command == "exec" and all(.cases[]; .summary.wall_ns.n == 2)'
    echo 'int main(void) { return 0; }' >a.c
    exits 0 exec --forks=1 -- cc -c a.c
    exits 0 exec "${MALLOCS[@]}" -- sqlite3 :memory: 'select count(*) from generate_series(1, 1000)'
}

@test "peak RSS agrees with time -v" {
    script='my @a = map { "x" x 100 } 1 .. 200000'
    kib=$(/usr/bin/time -f %M perl -e "$script" 2>&1)
    exits 0 exec --alloc=system --forks=2 --output=r.json -- perl -e "$script"
    holds r.json '.cases[0].summary.peak_rss_bytes.mean / 1024 / $kib - 1 | fabs < 0.05' --argjson kib "$kib"
}

@test "children count towards memory, and the limit" {
    script='$a = "x"; $a x= 30e6; select undef, undef, undef, 0.5'
    both=(sh -c 'perl -e "$0" & perl -e "$0"; wait' "$script")
    exits 0 exec --alloc=system --forks=1 --output=r.json -- "${both[@]}"
    holds r.json '.cases[0].forks[0] | .peak_rss_bytes > 60e6 and (.timeline | length) > 5'
    exits 3 exec --alloc=system --memory-limit=50M -- "${both[@]}"
    contains "$output" "over-limit"
}

@test "the command keeps its environment, less the allocators', and is fed its input" {
    echo "the input" >in
    MINE=kept MALLOC_ARENA_MAX=1 exits 0 exec --alloc=system:env=MORE=1 --forks=1 --warmup=1 --input=in --show-output -- \
        sh -c 'echo "<$MINE $MALLOC_ARENA_MAX $MORE $(cat)>"'
    [[ $(grep -c '^<kept  1 the input>$' <<<"$stderr") -eq 2 ]]
}

@test "a failing or hanging command is a failed case, and leaves nothing behind" {
    exits 3 exec --alloc=system -- sh -c 'echo noise; echo "the reason" >&2; exit 7'
    contains "$output" "exited with status 7: the reason"
    exits 3 exec --alloc=system --timeout=300ms -- sh -c 'sleep 100 & echo $! >pid; wait'
    wait_until is_gone "$(<pid)"
}

@test "programs whose malloc cannot be replaced are named, and not run" {
    body='int main(void) { return !fopen("ran", "w"); }'
    compile static "#include <stdio.h>"$'\n'"$body" -static
    compile setuid "#include <stdio.h>"$'\n'"$body"
    chmod u+s setuid
    compile own "#include <stdio.h>"$'\n'"void *__libc_malloc(size_t); void *malloc(size_t n) { return __libc_malloc(n); } $body"
    refuses "static program" exec -- ./static
    refuses "setuid" exec -- ./setuid
    refuses "own has its own malloc" exec --alloc=jemalloc -- ./own
    refuses "cannot replace malloc" exec --alloc="$MOCKS/prefixed.so" -- true
    refuses "cannot find the program" exec -- "echo hello"
    refuses "cannot serve another program" exec --alloc=pool -- true
    refuses "needs a command" exec
    refuses "does not apply to a command" gate --baseline=system --candidate=system --live=1M -- true
    [[ ! -e ran ]]
    exits 3 exec --alloc=jemalloc -- sh -c './own; true'
    contains "$output" "invalid"
}

@test "a program that is no PIE, and takes malloc's address, is not mistaken for one" {
    compile fixed $'#include <stdlib.h>\nint main(void) { void *(*volatile f)(size_t) = malloc; return !f(1); }' -no-pie -fno-pie
    exits 0 exec "${MALLOCS[@]}" -- ./fixed
}

@test "gate takes a command" {
    exits 1 gate --baseline=system --candidate="$MOCKS/doubling.so" --metric=rss -- perl -e 'my @a = map { "x" x 100 } 1 .. 50000'
}

@test "cleaning up @DIR@ enters no mount, and says what it left" {
    unshare -Urm true || skip "no mount namespace can be made"
    mkdir -p mine/deep
    echo precious | tee mine/deep/file >single
    run -0 unshare -Urm "$GCBENCH" exec --alloc=system --forks=1 --prepare='mkdir -p @DIR@/a/b && touch @DIR@/c @DIR@/d &&
        mount --bind mine @DIR@/a/b && mount --bind single @DIR@/c' -- true
    [[ $(<mine/deep/file) == precious && $(<single) == precious && -z $(compgen -G 'gcbench-*/d') ]]
    contains "$output" "were left, since they hold a mount"
}

@test "an ordinary user's @DIR@ is removed with its read-only folders, and no link is followed" {
    local unprivileged=()
    if ((EUID == 0)); then unprivileged=(setpriv "--bounding-set=-dac_override,-dac_read_search" --inh-caps=-all); fi
    mkdir mine
    touch mine/file
    "${unprivileged[@]}" "$GCBENCH" exec --alloc=system --forks=1 --prepare='mkdir -p @DIR@/a/b && touch @DIR@/a/b/c &&
        ln -s "$PWD/mine" @DIR@/a/link && chmod 0 @DIR@/a/b && chmod 500 @DIR@/a @DIR@' -- true
    [[ -e mine/file && -z $(compgen -G 'gcbench-*') ]]
}

# bats test_tags=wide
@test "bdwgc's settings reach Guile, and lower the collections that it counts" {
    script='(let loop ((i 0)) (if (< i 300) (begin (iota 10000) (loop (+ i 1)))))
        (display (assq-ref (gc-stats) (quote gc-times)) (current-error-port))'
    exits 0 exec --alloc=bdwgc --forks=1 --show-output -- guile -c "$script"
    plain=$stderr
    exits 0 exec --alloc=bdwgc:initial-heap=64M --forks=1 --show-output -- guile -c "$script"
    [[ ${stderr%%[!0-9]*} -lt ${plain%%[!0-9]*} ]]
    refuses "change of code" exec --alloc=bdwgc:batch=1 -- guile -c 1
    refuses "not linked to libgc" exec --alloc=bdwgc -- true
    exits 0 tune --alloc=bdwgc --memory-limit=48M --max-time=3s --output=r.json -- guile -c "$script"
    holds r.json 'any(.cases[]; .allocator.settings["initial-heap"]) and all(.cases[]; .allocator.settings.batch == null)'
}

# bats test_tags=wide
@test "every fork reads the file, or the here-document, that is on standard input" {
    seq 1000 >numbers
    exits 0 exec --alloc=system,jemalloc --forks=2 -- sh -c 'wc -l >>counts' <numbers
    exits 0 exec "${ONCE[@]}" -- sh -c 'wc -l >>counts' <<<"$(seq 30000)"
    [[ $(xargs <counts) == "1000 1000 1000 1000 30000" ]]
}

# bats test_tags=wide
@test "data in a pipe is refused, and an idle pipe is not" {
    run bash -c 'echo data | { sleep 0.1; exec "$0" exec --alloc=system --forks=1 -- cat; }' "$GCBENCH"
    [[ $status -ne 0 ]]
    contains "$output" "give that as --input"
    refuses "is a pipe" exec "${ONCE[@]}" -- cat <(echo data)
    mkfifo idle
    exits 0 exec "${ONCE[@]}" -- cat 0<>idle
}

# bats test_tags=wide
@test "--ignore-failure accepts one exit status, and no other" {
    exits 3 exec "${ONCE[@]}" -- false
    contains "$output" "--ignore-failure"
    exits 0 exec "${ONCE[@]}" --ignore-failure -- sh -c 'exit 5'
    holds r.json '.cases[0].forks[0].exit_status == 5'
    exits 3 exec --alloc=system:env=S=1,system:env=S=2 --forks=1 --ignore-failure -- sh -c 'exit $S'
    contains "$output" "needs the same in every fork"
    exits 3 exec "${ONCE[@]}" --ignore-failure -- sh -c 'kill -SEGV $$'
}

# bats test_tags=wide
@test "--conclude follows a timeout, a memory limit and Ctrl-C" {
    local steps=(--prepare='echo >>prepared' --conclude='echo >>concluded')
    exits 3 exec "${ONCE[@]}" "${steps[@]}" --timeout=200ms -- sleep 60
    exits 3 exec "${ONCE[@]}" "${steps[@]}" --memory-limit=20M -- perl -e '$a = "x" x 5e7; sleep 60'
    set -m
    "$GCBENCH" exec "${ONCE[@]}" "${steps[@]}" -- sh -c 'touch started; sleep 60' >/dev/null 2>&1 3>&- &
    driver=$!
    wait_until test -e started
    kill -INT "$driver"
    wait "$driver" || true
    [[ $(wc -l <prepared) -eq 3 && $(wc -l <concluded) -eq 3 ]]
}
