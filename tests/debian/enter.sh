#!/usr/bin/env bash
# Runs a shell command in a root from make_root.sh, in that user's home. Whatever it starts ends with it.
#   enter.sh FOLDER USER COMMAND
set -euo pipefail

if [[ $$ -ne 1 ]]; then
    exec unshare --mount --pid --fork --kill-child "$0" "$@"
fi
mount --bind "$1" "$1"
cd "$1"
mount -t proc proc proc
mount --rbind /sys sys
mount --rbind /dev dev
# Under a mere chroot, the kernel refuses the user namespaces that some tests make.
pivot_root . mnt
hash -r
umount --lazy /mnt
runuser --login "$2" --command "$3"
