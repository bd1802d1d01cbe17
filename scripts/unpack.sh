#!/usr/bin/env bash
# Unpacks Debian packages into a folder, from this machine's own mirror, and
# installs nothing. It does not follow their dependencies.
#   unpack.sh SUITE|- ARCH FOLDER PACKAGE...     - is this machine's release
# A PACKAGE of the form NAME/START stands for that dependency of NAME.
set -euo pipefail

suite=$1 arch=$2 folder=$3
shift 3
state=$(mktemp -d)
trap 'rm -rf "$state"' EXIT
mkdir -p "$state"/{lists/partial,cache,debs}
options=(-qq -o "APT::Architecture=$arch" -o "APT::Architectures=$arch"
    -o "Dir::State::Lists=$state/lists" -o Dir::State::status=/dev/null
    -o "Dir::Cache=$state/cache" -o APT::Sandbox::User=root -o Acquire::Languages=none)

if [[ $suite != - ]]; then
    mirror=$("$(dirname "$0")/mirror.sh") || {
        echo "apt knows no Debian mirror, so $* cannot be had." >&2
        exit 1
    }
    echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $suite main" >"$state/sources.list"
    options+=(-o "Dir::Etc::SourceList=$state/sources.list" -o Dir::Etc::SourceParts=/dev/null)
fi
apt-get "${options[@]}" update

packages=()
for package in "$@"; do
    if [[ $package == */* ]]; then
        package=$(apt-cache "${options[@]}" depends "${package%/*}" | grep -o "Depends: ${package#*/}[^ ]*" | sed -n '1s/.* //p')
    fi
    packages+=("$package")
done
(cd "$state/debs" && apt-get "${options[@]}" download "${packages[@]}")

rm -rf "$folder"
mkdir -p "$folder"
for package in "$state"/debs/*.deb; do
    dpkg-deb -x "$package" "$folder"
    dpkg-deb -W "$package" >>"$state/packages"
done
# Links that would lead out of the folder.
find "$folder" -type l -lname '/*' | while read -r link; do
    ln -sfnr "$folder$(readlink "$link")" "$link"
done
# Last, so that it shows the folder to be whole.
cp "$state/packages" "$folder/packages"
