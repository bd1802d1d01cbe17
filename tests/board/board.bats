#!/usr/bin/env bats
# shellcheck disable=SC2154,SC2016
load ../cli/common

# It returns at once if the port is taken. A boost raises the kernel's reserve by 8 MB for a moment, and
# with 64 MB that sometimes makes it kill a second process while its first victim is still leaving.
boot() {
    qemu-system-arm -M virt,highmem=off -cpu cortex-a15 -m "$BOARD_MB" -display none -serial file:console \
        -kernel "$BUILD/board/kernel" -initrd "$BUILD/board/initramfs" \
        -append 'console=ttyAMA0 cma=0 sysctl.vm.watermark_boost_factor=0 quiet' \
        -netdev "user,id=net,restrict=on,hostfwd=tcp:127.0.0.1:$1-:22" -device virtio-net-device,netdev=net \
        -daemonize -pidfile qemu.pid 3>&-
}

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    for port in $(shuf -i 20000-30000 -n 20); do
        if boot "$port"; then break; fi
    done
    mkdir bin
    printf '%s\n' 'Host board' 'HostName 127.0.0.1' 'User root' "Port $port" "IdentityFile $BUILD/board/key" \
        'BatchMode yes' 'StrictHostKeyChecking accept-new' "UserKnownHostsFile $PWD/known_hosts" 'LogLevel error' >config
    printf '#!/bin/sh\necho $$ >ssh.pid\nexec /usr/bin/ssh -F "%s" "$@"\n' "$PWD/config" >bin/ssh
    chmod +x bin/ssh
    export PATH=$PWD/bin:$PATH
    until ssh -o ConnectTimeout=5 board true 2>/dev/null; do
        ((SECONDS < 180)) || { cat console && return 1; }
        sleep 1
    done
}

teardown_file() {
    kill "$(<"$BATS_FILE_TMPDIR/qemu.pid")"
    validate_results
}

# on_board STATUS COMMAND ARGUMENT...
on_board() {
    exits "$1" "$2" --target=ssh:board --bundle="$BUNDLE" "${@:3}"
}

@test "the bundle arrives through a busybox without tar -z" {
    [[ $(ssh board cat /proc/sys/vm/watermark_boost_factor) == 0 ]]
    run -1 ssh board tar -xzf -
    on_board 0 list
    contains "$output" "mimalloc 2."
}

@test "a bare run fits the board, ranks its allocators, and is marked as emulated" {
    on_board 0 run --max-time=40s --output=r.json
    contains "$output" "This run was emulated"
    contains "$stderr" "was chosen to suit this machine's"
    holds r.json '.machine | .emulated and .architecture == "armv7l" and .memory_bytes < $mb * 1048576' --argjson mb "$BOARD_MB"
    holds r.json '.complete and (.answers[0].leaders | length > 0) and (.cases | length == 6 and all(.status == "ok"))'
}

@test "bdwgc at depth 12 runs, or is refused with a size that does" {
    run --separate-stderr "$GCBENCH" --target=ssh:board --bundle="$BUNDLE" --alloc=bdwgc --max-depth=12 --forks=1 --output=r.json
    if [[ $status -eq 2 ]]; then
        on_board 0 run --alloc=bdwgc "$(grep -o -- '--live=[0-9A-Za-z]*' <<<"$stderr")" --forks=1 --output=r.json
    fi
    holds r.json '.cases[0] | .status == "ok" and .summary.collections.mean > 0'
}

@test "tune, curve and copying work" {
    on_board 0 tune --alloc=bdwgc --live=256K --memory-limit=6M --max-time=20s --output=r.json
    holds r.json '.recommendation.peak_rss_bytes <= 6 * 1048576'
    on_board 0 curve --alloc=bdwgc,copying,musl --live=256K --forks=2 --output=r.json
    holds r.json '.curves | length == 2 and all(.min_heap_bytes > 0 and (.points | length) > 0)'
}

@test "a fork that the kernel kills is out of memory, and the driver and the other forks survive" {
    # It leaks until nothing is left, and the limit is too high to stop it first.
    on_board 3 exec --alloc=system --memory-limit=1G --forks=1 --output=r.json -- \
        awk 'BEGIN { s = sprintf("%100000s", ""); for (;;) a[i++] = s i }'
    holds r.json '.cases[0].status == "oom"'
    on_board 3 run --alloc=mimalloc,copying:nursery=200M --workload=buffers --max-size=1M --cycles=40 \
        --memory-limit=1G --forks=2 --output=r.json
    holds r.json '[.cases[] | .status, (.forks | length)] == ["ok", 2, "oom", 1]'
    contains "$output" "the kernel killed it"
    ssh board dmesg | grep -q 'Out of memory: Killed process'
}

@test "exec, soak and record work on the board's own programs, on glibc and on musl" {
    job=(awk 'BEGIN { for (i = 0; i < 5000; i++) a[i] = i "x" }')
    on_board 0 exec --alloc=system,jemalloc,mimalloc --forks=2 --output=r.json -- "${job[@]}"
    holds r.json 'all(.cases[]; .status == "ok")'
    on_board 0 record --output=trace -- "${job[@]}"
    on_board 0 run --trace=trace --alloc=musl --forks=1
    on_board 1 soak --alloc=system --duration=8s --output=r.json -- grower leak
    holds r.json '.cases[0].diagnosis.verdict == "program-leak"'
}

nothing_runs_on_board() {
    ! ssh board ps | grep -q gcbench
}

@test "a dropped connection keeps the finished forks, and leaves nothing running" {
    "$GCBENCH" --target=ssh:board --bundle="$BUNDLE" --alloc=bdwgc --live=256K --forks=100000 --output=r.json >out 2>err 3>&- &
    driver=$!
    wait_until test -s r.json
    kill -KILL "$(<ssh.pid)"
    status=0
    wait "$driver" || status=$?
    [[ $status -eq 3 ]]
    grep -q "connection was lost" err
    holds r.json '(.complete | not) and .cases[0].forks[0].status == "ok"'
    wait_until nothing_runs_on_board
}

@test "serve gets a rate that the board keeps up with, and tlsf has a worst call" {
    on_board 0 run --workload=serve --alloc=tlsf,musl --forks=1 --output=r.json
    holds r.json 'all(.cases[]; .params.rate < 20000 and .summary.request_p99_ns.mean > 0)'
    on_board 0 run --workload=churn --live=128K --cycles=2 --alloc=tlsf --mode=sample --forks=3 --output=r.json
    holds r.json '.cases[0].worst_call_ns > 0'
}
