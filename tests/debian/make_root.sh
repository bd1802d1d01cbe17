#!/usr/bin/env bash
# Makes a new Debian in a folder, from the mirror in this machine's apt sources.
# It has make, and a user `tester` who may use sudo. It exits 77 if this machine cannot make one.
#   make_root.sh SUITE FOLDER
set -euo pipefail
suite=$1 root=$2

cannot() {
    echo "$1" >&2
    exit 77
}

[[ $(id -u) -eq 0 ]] || cannot "it needs root"
unshare --mount --pid --fork --mount-proc true 2>/dev/null || cannot "this machine allows no namespaces"
command -v debootstrap >/dev/null || cannot "debootstrap is not installed"
mirror=$("$(dirname "$0")/../../scripts/mirror.sh") || cannot "apt knows no Debian mirror"
debootstrap --variant=minbase --include=make,sudo "$suite" "$root" "$mirror" >"$root.log" 2>&1 ||
    cannot "debootstrap failed: $(tail -n 1 "$root.log")"

# The root is thrown away, so dpkg need not wait for the disk.
echo force-unsafe-io >"$root/etc/dpkg/dpkg.cfg.d/unsafe-io"
apt-config dump Acquire >"$root/etc/apt/apt.conf.d/acquire"
echo "127.0.0.1 localhost $(hostname)" >"$root/etc/hosts"
chroot "$root" useradd --create-home tester
echo 'tester ALL=(ALL) NOPASSWD: ALL' >"$root/etc/sudoers.d/tester"
