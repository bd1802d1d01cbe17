#!/usr/bin/env bash
# Turns the Java worker into a dex file for ART.
#   dex.sh CLASSES_FOLDER OUT_FILE TOOLS_FOLDER
# It uses the Android SDK's d8 if that is on PATH. Debian 12 and 13 have no such
# tool, so otherwise Debian 11's dalvik-exchange is unpacked, not installed.
set -euo pipefail

classes=$1 out=$2 tools=$3
least_api=21

stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
cp -r "$classes/gcbench" "$stage/"
rm "$stage"/gcbench/HotSpot*
if command -v d8 >/dev/null; then
    d8 --release --min-api $least_api --output "$stage" "$stage"/gcbench/*.class
    mv "$stage/classes.dex" "$out"
else
    [[ -e $tools/packages ]] || "$(dirname "$0")/unpack.sh" bullseye amd64 "$tools" dalvik-exchange
    java -cp "$tools/usr/share/java/com.android.dx.jar" com.android.dx.command.Main \
        --dex --min-sdk-version=$least_api --output="$out" "$stage"
fi
