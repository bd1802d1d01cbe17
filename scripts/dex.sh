#!/usr/bin/env bash
# Turns the Java worker into a dex file for ART.
#   dex.sh CLASSES_FOLDER OUT_FILE TOOLS_FOLDER
# It uses the Android SDK's d8 if that is on PATH. Debian 12 and 13 have no such
# tool, so otherwise Debian 11's dalvik-exchange is unpacked, not installed.
set -euo pipefail

classes=$1 out=$2 tools=$3
least_api=21

fetch_dx() {
    local state mirror options
    # shellcheck disable=SC2016 # For apt.
    mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' | grep -m 1 '/debian/$') || {
        echo "A dex needs d8, from the Android SDK's build-tools; put it on PATH." >&2
        return 1
    }
    mkdir -p "$tools"/apt/{lists/partial,cache}
    state=$(realpath "$tools/apt")
    echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror bullseye main" >"$state/sources.list"
    options=(-qq -o "Dir::Etc::SourceList=$state/sources.list" -o Dir::Etc::SourceParts=/dev/null
        -o "Dir::State::Lists=$state/lists" -o Dir::State::status=/dev/null
        -o "Dir::Cache=$state/cache" -o APT::Sandbox::User=root)
    apt-get "${options[@]}" update
    (cd "$state" && apt-get "${options[@]}" download dalvik-exchange)
    dpkg-deb -x "$state"/dalvik-exchange_*.deb "$state/root"
    cp -L "$state/root/usr/share/java/com.android.dx.jar" "$tools/dx.jar"
    rm -rf "$state"
}

stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
cp -r "$classes/gcbench" "$stage/"
rm "$stage"/gcbench/HotSpot*
if command -v d8 >/dev/null; then
    d8 --release --min-api $least_api --output "$stage" "$stage"/gcbench/*.class
    mv "$stage/classes.dex" "$out"
else
    [[ -e $tools/dx.jar ]] || fetch_dx
    java -cp "$tools/dx.jar" com.android.dx.command.Main --dex --min-sdk-version=$least_api --output="$out" "$stage"
fi
