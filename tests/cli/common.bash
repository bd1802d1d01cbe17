# shellcheck shell=bash
# What every command-line test starts from: an empty folder of its own.
# shellcheck disable=SC2034,SC2154 # Shared with the tests, and set by bats.

bats_require_minimum_version 1.5.0

ROOT=$(realpath "$BATS_TEST_DIRNAME/../..")
BUILD=${GCBENCH_BUILD:-$ROOT/build}
GCBENCH=$BUILD/gcbench
MOCKS=$BUILD/mocks
PROGRAMS=$BUILD/programs
TINY=(--stretch-depth=10 --long-lived-depth=8 --max-depth=6 --array-size=2000)
ONCE=(--alloc=system --forks=1 --output=r.json)

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    export TMPDIR=$BATS_TEST_TMPDIR # Where a result goes that could not be delivered.
    # Lets a test preload a library into a driver that has ASan.
    export ASAN_OPTIONS=verify_asan_link_order=0
}

teardown() {
    if [[ -n ${driver:-} ]] && ! is_gone "$driver"; then kill -KILL "$driver"; fi
    local result
    while read -r result; do
        cp "$result" "$BATS_FILE_TMPDIR/test-$BATS_TEST_NUMBER-${result##*/}"
    done < <(grep -ls '^{"format":"gcbench".*}$' "$BATS_TEST_TMPDIR"/*.json -D skip)
}

# Every result that a test leaves behind must fit the schema. They are checked
# together, since the checker is slow to start.
validate_results() {
    local results=("$BATS_FILE_TMPDIR"/test-*.json)
    if [[ -e ${results[0]} ]]; then validate "${results[@]}"; fi
}

teardown_file() {
    validate_results
}

validate() {
    /usr/bin/python3 -m jsonschema "${@/#/--instance=}" "$ROOT/docs/result.schema.json"
}

# The names that an option accepts, from its own error message.
formats() {
    "$GCBENCH" --format=- 2>&1 | sed 's/.* one of //; s/,//g'
}

# exits STATUS ARGUMENT... runs gcbench, with its output in $output and $stderr.
exits() {
    local expected=$1
    shift
    run --separate-stderr "$GCBENCH" "$@"
    if [[ $status -ne $expected ]]; then
        echo "exit status $status, not $expected: $stderr"
        return 1
    fi
}

# refuses TEXT ARGUMENT... expects status 2, TEXT in the error, and no result.
refuses() {
    local text=$1
    shift
    exits 2 "$@"
    contains "$stderr" "$text"
    [[ -z $output ]]
}

# contains TEXT PART ignores where lines were wrapped.
contains() {
    if [[ $(tr -s ' \n' ' ' <<<"$1") != *"$2"* ]]; then
        echo "no '$2' in: $1"
        return 1
    fi
}

# holds FILE FILTER [JQ_OPTION...] expects FILTER to be true.
holds() {
    local file=$1 filter=$2
    shift 2
    # jq 1.7 compares numbers as they were written, until they are computed with.
    if ! jq -e "$@" "walk(if type == \"number\" then . + 0 else . end) | $filter" "$file" >/dev/null; then
        echo "not true of $file: $filter"
        jq -c 'del(.cases[]?.forks, .cases[]?.summary)' "$file" | head -c 4000
        return 1
    fi
}

# wait_until COMMAND... polls for up to 20 seconds.
wait_until() {
    local try
    for ((try = 0; try < 400; try++)); do
        if "$@" >/dev/null 2>&1; then return 0; fi
        sleep 0.05
    done
    echo "never happened: $*"
    return 1
}

is_gone() {
    [[ ! -e /proc/$1 || $(cut -d' ' -f3 "/proc/$1/stat") == Z ]]
}

version() {
    "$GCBENCH" --version | cut -d' ' -f2
}

# bundle ARCH prints the path of an up-to-date bundle, which no other file of tests will remake.
bundle() {
    local copy=$BATS_FILE_TMPDIR/gcbench-$1.tar.gz
    if [[ ! -e $copy ]]; then
        mkdir -p "$ROOT/build"
        (flock 9 && build_in "$ROOT/build" bundle ARCH="$1" >&2 && cp "$ROOT/build/gcbench-$(version)-$1.tar.gz" "$copy") 9>"$ROOT/build/bundle.lock"
    fi
    echo "$copy"
}

# build_in FOLDER MAKE_ARGUMENT... makes a build that outlasts the test run.
build_in() {
    local folder=$1
    shift
    env -u MAKEFLAGS -u MAKELEVEL -u DRIVER_SANITIZE make -s -j"$(nproc)" -C "$ROOT" BUILD="$folder" "$@" >/dev/null
}

# check_collections SPEC takes the median, since now and then bdwgc grows its heap further on modern.
check_collections() {
    "$GCBENCH" --alloc="$1" --preset=boehm,0xbench,modern --forks=3 --output=r.json
    if [[ $(jq -r '.cases[0].allocator.version' r.json) != 8.2.2 ]]; then
        skip "the counts are those of bdwgc 8.2.2"
    fi
    holds r.json '[[.cases[].summary.collections.median], [31, 21, 51]] |
        transpose | all(.[0] / .[1] - 1 | fabs <= 0.1)'
}

# Threads that free each other's blocks, at addresses that are soon reused.
random_trace() {
    awk -v seed="$1" 'BEGIN { srand(seed)
        for (i = 0; i < 20000; i++) {
            thread = int(rand() * 6); a = 1 + int(rand() * 300); size = int(rand() ^ 4 * 9000)
            if (rand() < 0.002) { print thread ": thread_done 0x0"; continue }
            if (!(a in bytes)) printf "%d: malloc 0x%x %d\n", thread, a, size
            else if (rand() < 0.3) printf "%d: realloc 0x%x 0x%x %d\n", thread, a, a, size
            else { printf "%d: free 0x%x\n", thread, a; live -= bytes[a]; delete bytes[a]; continue }
            live += size - bytes[a]; bytes[a] = size; if (live > peak) peak = live
        }
        print peak >"peak" }'
}

first_cpu() {
    sed -n 's/^Cpus_allowed_list:\t\([0-9]*\).*/\1/p' /proc/self/status
}

# rebuild PROGRAM FILE [FLAG...] builds a file of tests/programs in another way.
rebuild() {
    local compiler=(cc -D_GNU_SOURCE)
    if [[ $2 == *.cpp ]]; then compiler=(c++ -std=c++17); fi
    "${compiler[@]}" -g -fno-builtin -I"$ROOT" -o "$1" "$ROOT/tests/programs/$2" "${@:3}"
}

# compile PROGRAM SOURCE [FLAG...] is for a source of a few lines.
compile() {
    cc -x c -o "$1" - -x none "${@:3}" <<<"$2"
}
