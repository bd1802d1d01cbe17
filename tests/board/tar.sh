#!/bin/sh
# tar as Buildroot's default busybox has it: with no -z.
case $1 in *z*)
    echo "tar: invalid option -- 'z'" >&2
    exit 1
    ;;
esac
exec /bin/busybox tar "$@"
