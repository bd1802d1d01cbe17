#!/usr/bin/env bash
# Makes a board from Debian's armhf packages: FOLDER/kernel, and FOLDER/initramfs
# with busybox, dropbear and a musl program. FOLDER/key logs in as root.
#   image.sh FOLDER BUNDLE_WORK_FOLDER
set -euo pipefail
cd "$(dirname "$0")/../.."

folder=$1 bundle_work=$2
packages=$folder/packages root=$folder/root triplet=arm-linux-gnueabihf

[[ -e $packages/packages ]] || scripts/unpack.sh - armhf "$packages" linux-image-armmp/linux-image- \
    busybox dropbear-bin libc6 libgcc-s1 libcrypt1 libtomcrypt1 libtommath1 libgmp10 zlib1g

# add_program PATH copies it and, in turn, the libraries that it needs.
add_program() {
    local needed found
    for needed in $("$triplet-readelf" -d "$1" | sed -n 's/.*(NEEDED).*\[\(.*\)\]/\1/p'); do
        found=$(find "$packages" -name "$needed" -path "*/$triplet/*" -print -quit)
        [[ -e $root/lib/$needed ]] || add_program "$found" "lib/$needed"
    done
    cp -L "$1" "$root/$2"
}

rm -rf "$root" "$folder"/key*
mkdir -p "$root"/{bin,dev,etc/dropbear,lib,modules,proc,root/.ssh,sys,tmp}
add_program "$(find "$packages" -name busybox -type f -path '*bin/*' -print -quit)" bin/busybox
add_program "$packages/usr/sbin/dropbear" bin/dropbear
for library in libm.so.6 libdl.so.2 libpthread.so.0; do
    add_program "$(find "$packages" -name $library -print -quit)" lib/$library
done
ln -s busybox "$root/bin/sh"
find "$packages" -regextype posix-extended -regex '.*/(virtio(_ring|_mmio|_net)?|(net_)?failover)\.ko(\.xz)?' \
    -exec cp {} "$root/modules/" \;
cp tests/board/init.sh "$root/init"
cp tests/board/tar.sh "$root/bin/tar"

"$triplet-gcc" -specs="$bundle_work/musl.specs" -O1 -funwind-tables -fno-builtin -D_GNU_SOURCE -I. -pthread \
    tests/programs/grower.c -o "$root/bin/grower"
cp -L "$(find "$bundle_work/sysroot" -name 'ld-musl-armhf.so.1' -print -quit)" "$root/lib/"

ssh-keygen -q -t ed25519 -N '' -f "$folder/key"
cp "$folder/key.pub" "$root/root/.ssh/authorized_keys"
chmod -R go-w "$root"
echo 'root:x:0:0::/root:/bin/sh' >"$root/etc/passwd"
cp "$packages"/boot/vmlinuz-* "$folder/kernel"
(cd "$root" && find . | cpio --quiet -o -H newc -R 0:0) | gzip -1 >"$folder/initramfs"
