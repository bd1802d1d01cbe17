#!/usr/bin/env bats
# shellcheck disable=SC2154,SC2016
# bats file_tags=wide,sanitized
load common

LABEL='it'\''s "$(touch pwned)" `id` ; * é'

# A real sshd on loopback, with keys of its own.
setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    BUNDLE=$(bundle "$(dpkg --print-architecture)")
    mkdir bin
    ssh-keygen -q -t ed25519 -N '' -f host_key
    ssh-keygen -q -t ed25519 -N '' -f user_key
    if [[ $EUID -eq 0 ]]; then mkdir -p /run/sshd; fi
    for port in $(shuf -i 20000-30000 -n 20); do
        /usr/sbin/sshd -f /dev/null -h "$PWD/host_key" -o "ListenAddress=127.0.0.1:$port" -o "PidFile=$PWD/sshd.pid" \
            -o "AuthorizedKeysFile=$PWD/user_key.pub" -o StrictModes=no -o UsePAM=yes 3>&- &&
            wait_until test -s sshd.pid && break
    done
    printf 'Host board\n HostName 127.0.0.1\n Port %s\n IdentityFile %s\n BatchMode yes\n UserKnownHostsFile %s\n' \
        "$port" "$PWD/user_key" "$PWD/known_hosts" >config
    echo "[127.0.0.1]:$port $(<host_key.pub)" >known_hosts
    printf '#!/bin/sh\necho $$ >ssh.pid\nexec /usr/bin/ssh -F "%s" "$@"\n' "$PWD/config" >bin/ssh
    chmod +x bin/ssh
    ln -s "$ROOT/tests/mocks/adb.sh" bin/adb
    export BUNDLE PATH=$PWD/bin:$PATH
}

teardown_file() {
    kill "$(<"$BATS_FILE_TMPDIR/sshd.pid")"
    validate_results
}

# on_board STATUS ARGUMENT... puts its options second: after a command, and before any --.
on_board() {
    exits "$1" "$2" --bundle="$BUNDLE" --target-dir="$PWD/the board" "${@:3}"
}

check_round_trip() {
    cp "$MOCKS/exhausted.so" "my lib.so"
    on_board 3 --target="$1" --alloc="bdwgc:as=$LABEL,./my lib.so" "${TINY[@]}" --forks=2 --output=r.json
    holds r.json '.complete and [.cases[] | .allocator.label, .status] == [$text, "ok", "./my lib.so", "oom"] and
        all(.cases[].allocator.library; test("/the board/"))' --arg text "$LABEL"
    contains "$output" "Score"
    on_board 2 --target="$1" --max-depth=31
    contains "$stderr" "limits are 0 to 30"
}

@test "ssh: arguments stay text, named files are copied, and the status comes back" {
    check_round_trip ssh:board
    on_board 0 list --target=ssh:board
    contains "$output" "musl"
    [[ $(find "the board" -maxdepth 1 -name 'bundle-*' | wc -l) -eq 1 ]]
}

@test "ssh: a worker of your own is copied, and so is a script that it runs" {
    cp "$BUILD/libexec/worker-tlsf" my-worker
    echo 'exec "$@"' >wrap.sh
    on_board 0 run --target=ssh:board --alloc='worker:run=./my-worker:as=a,worker:run=/bin/sh wrap.sh ./my-worker:as=b' "${TINY[@]}" --forks=1 --output=r.json
    holds r.json 'all(.cases[]; .status == "ok" and (.allocator.library | test("/the board/")))'
}

@test "ssh: record brings the board's trace home" {
    on_board 0 record --target=ssh:board --output=t -- perl -e 'my @a = map { [$_] } 1 .. 1e4'
    contains "$stderr" "gcbench --trace=t"
    count=$(sed -n 's/^Recorded \([0-9,]*\) .*/\1/p' <<<"$stderr" | tr -d ,)
    exits 0 --trace=t --alloc=system --forks=1 --output=r.json
    holds r.json '.cases[0].forks[0].iterations[0].ops == $count and $count > 10000' --argjson count "$count"
}

nothing_runs_on_board() {
    ! pgrep -f "$PWD/the board/bundle"
}

start_long_run() {
    "$GCBENCH" --target="$1" --bundle="$BUNDLE" --target-dir="$PWD/the board" --alloc=bdwgc --preset=0xbench \
        --forks=100000 --output=r.json >out 2>err 3>&- &
    driver=$!
    wait_until test -s r.json
}

expect_end() {
    status=0
    wait "$driver" || status=$?
    [[ $status -eq $1 ]]
    holds r.json '(.complete | not) and .cases[0].forks[0].status == "ok"'
    grep -q '^bdwgc ' out
    wait_until nothing_runs_on_board
}

@test "ssh: a dropped connection keeps the finished forks, and leaves nothing running" {
    start_long_run ssh:board
    kill -KILL "$(<ssh.pid)"
    expect_end 3
    grep -q "connection was lost" err
}

@test "ssh: Ctrl-C does the same" {
    start_long_run ssh:board
    kill -INT "$driver"
    expect_end 130
}

@test "adb: a current device, where the bundle is copied only once" {
    ADB_LOG=$PWD/log check_round_trip adb
    [[ $(grep -c '^push .*/bundle-' log) -eq 1 ]]
}

@test "adb: an old device, with CRLF and no exit status" {
    export ADB_OLD=1
    check_round_trip adb
    rm r.json
    start_long_run adb
    kill -INT "$driver"
    expect_end 130
}

@test "adb: several devices, none, and one that is not authorised" {
    ADB_DEVICES="a:device b:device" refuses "adb:SERIAL" --target=adb
    ADB_DEVICES="a:device b:device" on_board 0 --target=ADB:b --dry-run --alloc=musl
    contains "$output" "1 case in"
    ADB_DEVICES="" refuses "no devices" --target=adb
    ADB_DEVICES="a:unauthorized" refuses "unauthorized" --target=adb
}

@test "a missing bundle names the command that makes it, and a bad target is refused" {
    cp "$GCBENCH" lone
    GCBENCH=./lone refuses "make bundle ARCH=" --target=adb --target-dir="$PWD/board"
    run -2 env PATH=/nowhere "$GCBENCH" --target=adb
    contains "$output" "install the package adb"
    echo "no archive" >broken.tar.gz
    refuses "gunzip and tar" --target=ssh:board --bundle=broken.tar.gz --target-dir="$PWD/empty"
    [[ -z $(ls empty) ]]
    refuses "expected ssh:DESTINATION" --target=board
    refuses "expected ssh:DESTINATION" --target=ssh:-x
}
