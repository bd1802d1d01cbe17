#!/bin/sh
# Builds a Debian package from the source archive, into the same folder.
#   deb.sh BUILD_FOLDER VERSION
set -eu
build=$(realpath "$1") version=$2

command -v dh >/dev/null || {
    echo "A package needs debhelper: run make deps deb" >&2
    exit 1
}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
tar -xzf "$build/gcbench-$version.tar.gz" -C "$work"
cd "$work/gcbench-$version"

# CHANGELOG.md is the one changelog, so Debian's only points to it.
cat >debian/changelog <<END
gcbench ($version) unstable; urgency=medium

  * See CHANGELOG.md.

 -- $(sed -n 's/^Maintainer: //p' debian/control)  $(date -R -r CHANGELOG.md)
END

env -u MAKEFLAGS -u MAKELEVEL -u BUILD dpkg-buildpackage --build=binary --no-sign --no-pre-clean >"$work/log" 2>&1 || {
    tail -n 30 "$work/log" >&2
    exit 1
}
mv "$work"/gcbench_*.deb "$build/"
echo "$build/gcbench_${version}_$(dpkg --print-architecture).deb"
