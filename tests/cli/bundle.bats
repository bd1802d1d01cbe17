#!/usr/bin/env bats
# shellcheck disable=SC2154,SC2016
# bats file_tags=wide
load common

SUITE=(--workload=all --live=128K --idle=0 --cycles=2 --mode=ss --forks=1)

unpack() {
    mkdir -p "$2"
    tar -xzf "$(bundle "$1")" -C "$2" --strip-components=1
}

check_under_qemu() {
    [[ $(stat -c %s "$(bundle "$1")") -lt 10000000 ]]
    unpack "$1" "my board"
    [[ -s "my board/licences/libgsl-dev.txt" ]]
    "$GCBENCH" --alloc=system "${SUITE[@]}" --output=host.json >/dev/null
    run -0 "$2" "my board/gcbench" --wrapper="$2" --alloc=bdwgc,jemalloc,mimalloc,system,musl "${SUITE[@]}" --output=r.json
    contains "$output" "emulated"
    run "$2" "my board/gcbench" --alloc=system --live=128K --forks=1
    # A host whose kernel starts qemu by itself needs no wrapper.
    [[ $status -eq 0 ]] || contains "$output" "add --wrapper=qemu-"
    holds r.json '.machine.emulated and
        all(.cases[].allocator | select(.name != "musl"); .library | test("/my board/lib/"))'
    holds r.json 'def sums: [.cases[] | [.workload, .params, .forks[0].checksum]] | unique;
        sums == ($host[0] | sums)' --slurpfile host host.json
}

@test "the arm64 bundle gives the host's checksums under qemu" {
    check_under_qemu arm64 qemu-aarch64
    holds r.json 'any(.warnings[]; .code == "jemalloc-page" and (.message | contains("64 KiB")))'
}

@test "the armhf bundle gives the host's checksums under qemu" {
    check_under_qemu armhf qemu-arm
}

@test "the bundle runs in a root that holds only busybox and /proc" {
    unshare -rm true || skip "no private mounts here"
    unpack "$(dpkg --print-architecture)" root/gc
    mkdir root/proc
    cp /bin/busybox root/
    unshare -rm sh -c 'mount --rbind /proc root/proc && exec chroot root /busybox sh -c "$0"' \
        "/gc/gcbench ${SUITE[*]} --format=json" >r.json
    holds r.json '([.cases[].allocator.name] | unique) == ["bdwgc", "jemalloc", "mimalloc", "musl", "pool", "system"] and
        all(.cases[]; .status == "ok") and any(.warnings[]; .code == "bundled-libc")'
}

@test "make worker builds the malloc worker alone, with another toolchain" {
    build_in "$PWD/b" worker CC=musl-gcc LDFLAGS=-static PKG_CONFIG=false
    exits 0 --alloc=system,musl,system:worker=b/worker/libexec/worker-malloc "${TINY[@]}" --forks=1 --output=r.json
    holds r.json '[.cases[].allocator.library | split("/")[-1]] == ["libc.so.6", "worker-musl", "worker-malloc"]'
    refuses "not glibc's" --alloc=glibc:worker=b/worker/libexec/worker-malloc
}

@test "from the bundle, exec and soak measure a program on glibc 2.31, and exec one on musl" {
    unshare -rm true || skip "no private mounts here"
    arch=$(dpkg --print-architecture)
    old=$ROOT/build/debian-11
    [[ -e $old/packages ]] || "$ROOT/scripts/unpack.sh" bullseye "$arch" "$old" \
        libc6 libgcc-s1 libstdc++6 libjemalloc2 mawk dash musl
    cp -r "$old" root
    unpack "$arch" root/gc
    mkdir root/proc root/dev
    musl-gcc -x c -o root/on-musl - <<<'int main(void) { return 0; }'
    inside() {
        unshare -rm sh -c 'mount --rbind /proc root/proc && mount --rbind /dev root/dev && exec chroot root "$@"' - /gc/gcbench "$@"
    }
    job=(/usr/bin/mawk 'BEGIN { for (i = 0; i < 100000; i++) a[i] = i "x" }')
    inside exec --forks=1 --format=json -- "${job[@]}" >r.json
    # The bundle's own mallocs need a newer glibc, so the board's jemalloc serves.
    holds r.json '[.cases[] | .allocator.name, .status, .allocator.version] == ["system", "ok", null, "jemalloc", "ok", null]'
    run -2 inside exec --alloc=mimalloc -- "${job[@]}"
    contains "$output" "not built for the program's C library"
    run -1 inside soak --alloc=system --duration=3s -- /usr/bin/mawk 'BEGIN { for (;;) if (++i % 300 == 0) a[i] = i "x" }'
    inside exec --alloc=system --forks=1 -- /on-musl
}
