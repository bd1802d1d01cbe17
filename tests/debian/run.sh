#!/usr/bin/env bash
# Runs the README's two commands in a new Debian, as an ordinary user with sudo.
#   run.sh SUITE SOURCE_ARCHIVE
set -euo pipefail
here=$(dirname "$(realpath "$0")")
suite=$1 archive=$2

work=$(mktemp -d)
trap 'rm -rf --one-file-system "$work"' EXIT
status=0
why=$("$here/make_root.sh" "$suite" "$work/root" 2>&1) || status=$?
if [[ $status -eq 77 ]]; then
    echo "SKIPPED: no Debian $suite could be made, since $why"
    exit 0
elif [[ $status -ne 0 ]]; then
    echo "$why" >&2
    exit "$status"
fi

cp "$archive" "$work/root/home/tester/source.tar.gz"
"$here/enter.sh" "$work/root" tester "tar -xzf source.tar.gz && cd gcbench-* &&
    export CFLAGS='-O2 -Werror' MAKEFLAGS=-j$(nproc) && make deps run && make deps test"
