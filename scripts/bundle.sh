#!/usr/bin/env bash
# Makes BUILD/gcbench-VERSION-ARCH.tar.gz, which runs from any folder of a board
# that has nothing but a kernel. The board's packages are unpacked into a
# sysroot, never installed: installing them would remove the host's own.
#   bundle.sh ARCH BUILD_FOLDER VERSION
set -euo pipefail
cd "$(dirname "$0")/.."

arch=$1 build=$2 name=gcbench-$3-$1
case $arch in
amd64) triplet=x86_64-linux-gnu ;;
arm64) triplet=aarch64-linux-gnu ;;
armhf) triplet=arm-linux-gnueabihf ;;
*)
    echo "usage: make bundle ARCH=arm64|armhf|amd64" >&2
    exit 2
    ;;
esac
work=$build/bundle-$arch
sysroot=$work/sysroot
stage=$work/$name

install_tools() {
    if [[ $arch == "$(dpkg --print-architecture)" ]]; then
        scripts/deps.sh gcc libc6-dev pkg-config
    else
        scripts/deps.sh "gcc-${triplet//_/-}" "libc6-dev-$arch-cross" pkg-config
    fi
}

fetch_sysroot() {
    scripts/unpack.sh - "$arch" "$sysroot" libc6 libgcc-s1 libgcc-s1/gcc- libstdc++6 libatomic1 \
        libgc1 libgc-dev libatomic-ops-dev libjemalloc2 libmimalloc-dev/libmimalloc \
        libjansson4 libjansson-dev libgsl-dev 'libgsl-dev/libgsl[0-9]' musl musl-dev
}

# What is preloaded into the board's programs must load on the board's own glibc,
# so it is built against Debian 11's, which is 2.31.
preload_compiler() {
    local old=$work/old-glibc
    [[ -e $old/packages ]] || scripts/unpack.sh bullseye "$arch" "$old" libc6 libc6-dev linux-libc-dev >&2 || {
        echo "Without Debian 11's libc6-dev, this bundle measures only programs on a glibc as new as this one." >&2
        echo "$triplet-gcc"
        return
    }
    echo "$triplet-gcc -nostdinc -isystem $("$triplet-gcc" -print-file-name=include)" \
        "-isystem $old/usr/include/$triplet -isystem $old/usr/include --sysroot=$old -L$old/usr/lib/$triplet"
}

compile() {
    local libraries=$sysroot/usr/lib/$triplet libc
    # The package counts on /lib being /usr/lib. Without libc.so, libc.a would be linked.
    for libc in "$sysroot"/lib/*musl*/libc.so; do
        [[ ! -f $libc ]] || cp -n "$libc" "$sysroot"/usr/lib/*musl*/
    done
    sed "s,/usr/,$sysroot/usr/,g" "$sysroot"/usr/lib/*musl*/musl-gcc.specs >"$work/musl.specs"
    "${MAKE:-make}" --no-print-directory all BUILD="$work/build" CC="$triplet-gcc" CFLAGS="${CFLAGS:--O2}" \
        MUSL_CC="$triplet-gcc -specs=$work/musl.specs" PKG_CONFIG=false PRELOAD_CC="$(preload_compiler)" \
        CPPFLAGS="-idirafter $sysroot/usr/include" LDFLAGS="-s -Wl,-rpath-link,$libraries" \
        DRIVER_LDFLAGS=-static HELPER_LDFLAGS=-static \
        DRIVER_LIBS="$libraries/libjansson.a $libraries/libgsl.a $libraries/libgslcblas.a" \
        bdwgc_LIBS="$libraries/libgc.so.1" 2> >(grep -Ev 'statically linked app|in function' >&2)
}

# Only ART needs it, so a bundle can do without.
add_dex() {
    "${MAKE:-make}" --no-print-directory -s dex BUILD="$work/build" ||
        echo "The bundle will have no worker for --alloc=art." >&2
}

# add_library NAME copies a library and, in turn, those that it needs.
add_library() {
    local found needed
    [[ -e $stage/lib/$1 || $1 == ld-linux* ]] && return
    found=$(find "$sysroot" -name "$1" -path "*/$triplet/*" -print -quit)
    cp -L "$found" "$stage/lib/$1"
    for needed in $(needed_by "$found"); do add_library "$needed"; done
}

needed_by() {
    "$triplet-readelf" -d "$@" | sed -n 's/.*(NEEDED).*\[\(.*\)\]/\1/p'
}

assemble() {
    local library notice
    rm -rf "$stage"
    mkdir -p "$stage"/{lib,licences}
    cp -r "$work/build/gcbench" "$work/build/libexec" README.md "$stage/"
    cp -L "$(find "$sysroot" -name 'ld-linux*' -path "*/$triplet/*" -print -quit)" "$stage/lib/ld.so"
    # libgcc_s is loaded on demand, when a thread exits.
    for library in $(needed_by "$stage"/libexec/worker-{malloc,bdwgc}) libgcc_s.so.1 \
        "$sysroot/usr/lib/$triplet"/lib{je,mi}malloc.so.?; do
        add_library "$(basename "$library")"
    done
    for notice in "$sysroot"/usr/share/doc/*/copyright; do
        cp "$notice" "$stage/licences/$(basename "$(dirname "$notice")").txt"
    done
    cp /usr/share/common-licenses/{GPL-2,GPL-3,LGPL-2.1,Apache-2.0} "$stage/licences/"
    cp "$sysroot/packages" "$stage/licences/PACKAGES"
    tar -C "$work" -czf "$build/$name.tar.gz" --owner=0 --group=0 --sort=name "$name"
}

install_tools
[[ -e $sysroot/packages ]] || fetch_sysroot
compile
add_dex
assemble
echo "made $build/$name.tar.gz"
