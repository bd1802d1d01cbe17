#!/bin/sh
# Installs the Debian or Ubuntu packages that are missing.
#   deps.sh GROUP...     build, test, wide, suite, deb, board or lint; or a package's own name
set -eu

build="gcc libc6-dev pkg-config libjansson-dev libgsl-dev libgc-dev
    libjemalloc2 libmimalloc-dev"
test="bats jq libcmocka-dev bsdutils util-linux python3-jsonschema procps
    guile-3.0 sqlite3 perl time groff-base g++ redis-server zsh tcsh fish
    libtcmalloc-minimal4 apache2-utils"
wide="clang valgrind libbenchmark-tools python3-scipy locales
    musl-tools qemu-user busybox-static openssh-client openssh-server hyperfine
    fonts-dejavu-core heaptrack default-jdk-headless dexdump
    libtbbmalloc2 lua5.4 z3 cmake python3 wrk nginx postgresql mosquitto
    lintian"
deb="debhelper build-essential fakeroot"
board="qemu-system-arm cpio openssh-client"
lint="clang-format clang-tidy shellcheck checkstyle default-jdk-headless"

required=""
optional=""
for group in "$@"; do
    case $group in
    build) required="$required $build" optional="$optional libtcmalloc-minimal4 libtbbmalloc2 libdw-dev musl-tools libclang-rt-dev" ;;
    test) required="$required $test libdw-dev" ;;
    # Ubuntu's Chromium is only a snap.
    wide) required="$required $wide $deb" optional="$optional chromium" ;;
    suite) required="$required perl lua5.4 jq sqlite3 gcc z3 cmake python3 mosquitto" ;;
    deb) required="$required $deb" ;;
    board) required="$required $board" ;;
    lint) required="$required $lint" ;;
    *) required="$required $group" ;;
    esac
done

# shellcheck disable=SC2086 # These are lists of words.
if ! command -v apt-get >/dev/null; then
    echo "This is not Debian or Ubuntu. Install your system's packages for:" \
        $required $optional "and then run make without deps." >&2
    exit 1
fi

# A package may have been renamed, and then provides its old name.
# shellcheck disable=SC2016 # For dpkg.
installed=$(dpkg-query -W -f='${db:Status-Status} ${Package}, ${Provides}\n' |
    sed -n 's/^installed //p' | tr ',' '\n' | awk '{ print $1 }')

missing() {
    for package in "$@"; do
        echo "$installed" | grep -qxF -- "$package" || printf '%s ' "$package"
    done
}

# shellcheck disable=SC2086
required=$(missing $required) optional=$(missing $optional)
# An optional package alone is not worth asking for a password.
if [ -z "$required" ] && { [ -z "$optional" ] || [ "$(id -u)" -ne 0 ]; }; then
    exit 0
fi

sudo=""
if [ "$(id -u)" -ne 0 ]; then
    sudo=$(command -v sudo) || {
        echo "As root, run: apt-get install $required$optional" >&2
        exit 1
    }
fi

install() {
    $sudo env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "$@"
}

echo "Installing $required$optional"
# The tests start their own sshd on loopback; the machine must not gain one.
case " $required" in *" openssh-server "*)
    echo "/etc/ssh/sshd_not_to_be_run will keep the SSH service off."
    $sudo mkdir -p /etc/ssh
    $sudo touch /etc/ssh/sshd_not_to_be_run
    ;;
esac
# Nor must it gain another service: the tests start their own servers.
services=""
for package in $required; do
    case $package in redis-server | nginx | postgresql | mosquitto | memcached) services="$services $package" ;; esac
done
policy=/usr/sbin/policy-rc.d
if [ -n "$services" ] && [ ! -e $policy ]; then
    printf '#!/bin/sh\nexit 101\n' | $sudo tee $policy >/dev/null
    $sudo chmod +x $policy
    trap '$sudo rm -f $policy' EXIT
fi
$sudo apt-get update -qq
# shellcheck disable=SC2086
install $required
for service in $services; do
    $sudo systemctl disable "$service" >/dev/null 2>&1 || true
done
for package in $optional; do
    if apt-get install -s "$package" 2>/dev/null | grep -q '^Inst \(snapd\|chromium-browser\) '; then
        echo "Going on without $package, which is a snap here." >&2
    else
        install "$package" || echo "Going on without $package." >&2
    fi
done
