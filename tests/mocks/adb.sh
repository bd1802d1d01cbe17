#!/usr/bin/env bash
# Stands in for adb; the "device" is this machine. It follows adb's manual and
# client source: the words after `shell` are joined unescaped, and a device
# without shell_v2 gives a terminal (CRLF, one stream) and no exit status.
#   ADB_DEVICES="SERIAL:STATE ..."   ADB_OLD=1   ADB_LOG=FILE
set -u
echo "$*" >>"${ADB_LOG:-/dev/null}"

fail() {
    echo "adb: $1" >&2
    exit 1
}

read -ra devices <<<"${ADB_DEVICES-one:device}"
if [[ $1 == -s ]]; then
    mapfile -t devices < <(printf '%s\n' "${devices[@]}" | grep "^$2:")
    [[ ${#devices[@]} -eq 1 ]] || fail "device '$2' not found"
    shift 2
fi
[[ ${#devices[@]} -gt 0 ]] || fail "no devices/emulators found"
[[ ${#devices[@]} -eq 1 ]] || fail "more than one device/emulator"
[[ ${devices[0]} == *:device ]] || fail "device unauthorized."

case $1 in
push)
    mkdir -p "$(dirname "$3")" && cp -r "$2" "$3" && echo "$2: 1 file pushed."
    ;;
shell)
    shift
    cd / || exit 1
    if [[ -n ${ADB_OLD:-} ]]; then
        SHELL=/bin/sh script -qc "$*" /dev/null
        exit 0
    fi
    exec sh -c "$*"
    ;;
*) fail "unknown command $1" ;;
esac
