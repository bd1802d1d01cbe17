#!/usr/bin/env bats
# shellcheck disable=SC2154,SC2016
load common

@test "bad values are refused, with the cause" {
    refuses "limits are 0 to 30" --max-depth=4294967308
    refuses "too large" --max-depth=99999999999999999999999
    refuses "empty" --max-depth=
    refuses "empty" --max-depth=4,,6
    refuses "not a whole number" --max-depth=-1
    refuses "above --stretch-depth" --max-depth=20
    refuses "above --max-depth" --min-depth=14
    refuses "twice" --max-depth=4,4
    refuses "with a unit" --timeout=5
    refuses "not a size" --memory-limit=64X
    refuses "percentage from 50" --confidence=0.95
    refuses "modern, boehm, 0xbench" --preset=fast
    refuses "unknown workload" --workload=nothing
    refuses "unknown allocator" --alloc=jemaloc
    refuses "empty" --alloc=system,
    refuses "labelled 'a'" --alloc=system:as=a,pool:as=a
    refuses "CPU 1000" --cpus=1000
    refuses "cannot start" --wrapper=no-such-program
}

@test "flags match in full, and only for their command" {
    refuses "did you mean --forks" --fork=2
    refuses "unknown option --nonsense" --nonsense
    refuses "--forks needs a value" --forks
    refuses "--quiet takes no value" --quiet=1
    refuses "does not apply to report" report --forks=2 a.json
    refuses "unexpected word 'jemalloc'" jemalloc
}

@test "a natural first guess gets the right command" {
    refuses "as in 64M" tune --memory-limit=64 MB
    refuses "gate needs --baseline" gate mimalloc ./new.so
    refuses "gcbench --alloc=jemalloc,mimalloc" compare jemalloc mimalloc
    refuses "lib=./new.so" --alloc=mimalloc:./new.so
    exits 0 help tune
    contains "$output" "Usage: gcbench tune"
    exits 0 help
    contains "$output" "Other commands"
}

@test "plans past a limit are refused at once" {
    refuses "--live=" --stretch-depth=30 --threads=1024
    refuses "1 to 1024" --threads=1025
    refuses "limit is 10,000" --threads="$(seq -s, 200)" --array-size="$(seq -s, 200)"
}

@test "a refused run leaves an earlier result alone, and makes no file" {
    echo old | tee r.json >r.txt
    refuses "No such file" --output=r.json --output=r.txt --output=new.txt --output=missing/r.json
    refuses "cannot tell the format" --output=r.xyz
    [[ $(cat r.json r.txt) == $'old\nold' && ! -e new.txt ]]
}

@test "help fits 80 columns, and version is one line" {
    exits 0 --help
    contains "$output" "--alloc=SPEC"
    [[ $(wc -L <<<"$output") -le 80 ]]
    exits 0 --version
    [[ $output =~ ^gcbench\ [0-9.]+$ ]]
}

@test "a terminal gets progress and colour, unless it asks for neither" {
    command="$GCBENCH --alloc=system,pool --preset=0xbench --forks=2"
    TERM=xterm script -qec "$command" screen >/dev/null
    grep -q 'fork 1 of 4: classic on' screen
    grep -q $'\033\\[1m' screen
    TERM=xterm NO_COLOR=1 script -qec "$command --quiet" screen >/dev/null
    run ! grep -q $'\033' screen
}

@test "a mistyped flag or name gets a suggestion" {
    refuses "did you mean --forks?" --froks=3
    refuses "did you mean --max-depth?" --max_depth=3
    refuses "did you mean --alloc?" -alloc=system
    refuses "did you mean compare?" comapre a.json b.json
    refuses "did you mean jemalloc?" --alloc=jemaloc
    refuses "did you mean markers?" --alloc=bdwgc:marker=2
    refuses "did you mean binary-trees?" --workload=binarytrees
    refuses "did you mean markdown?" --format=markdwon
    refuses "did you mean modern?" --preset=modren
    refuses "see gcbench --help" --zebra
}

@test "a number with a thousands separator is not silently a sweep" {
    refuses "write --slots=1000" --workload=churn --slots=1,000
    refuses "write --slots=1048576, and for a sweep put a space after the comma" --workload=churn --slots=1,048,576
    refuses "'--slots=16, 384'" --workload=churn --slots=16,384
    refuses "write --live=1.5M" --live=1,5M
    refuses "write --live=1500K" --live=1,500K
    refuses "write tcache_count=4096" --alloc=system:tcache_count=4,096
    exits 0 --alloc='system:tcache_count=4, 096' --workload=churn --slots='16, 384' --threads=1,2 --dry-run
    contains "$output" "8 cases"
    exits 0 --alloc=pool --workload=churn --slots=128,256 --cycles=1 --forks=1
    [[ $stderr != *sweep* ]]
}

@test "a tight limit is named as the cause, and no library is blamed" {
    run bash -c 'ulimit -n 20; "$@"' - "$GCBENCH" list
    contains "$output" "the malloc of FreeBSD"
    run bash -c 'ulimit -n 9; "$@"' - "$GCBENCH" --alloc=jemalloc
    [[ $status -eq 2 && $output == *"Too many open files"* ]]
    run bash -c 'ulimit -s 128; "$@"' - "$GCBENCH" --alloc=system
    [[ $status -eq 2 && $output == *"ulimit -s 256"* ]]
}

@test "a byte-order mark or 1.0 for 1 changes nothing, and UTF-16 is named" {
    printf '\xef\xbb\xbf' | cat - "$ROOT/tests/data/result-v1.json" >marked.txt
    exits 0 report marked.txt
    [[ $output == "$("$GCBENCH" report "$ROOT/tests/data/result-v1.json" 2>/dev/null)" ]]
    sed 's/"version": *1,/"version":1.0,/; s/"threads": *1,/"threads":1.0,/g' marked.txt >reals.txt
    grep -q '"threads":1.0' reals.txt
    exits 0 report reals.txt
    printf '\xef\xbb\xbf1: malloc 0x10 8\n' >t.txt
    exits 0 --trace=t.txt --alloc=system --forks=1
    contains "$output" "1 event in 1 thread."
    iconv -t UTF-16 "$ROOT/tests/data/trace.txt" >wide.txt
    refuses "save it as UTF-8" --trace=wide.txt
    refuses "save it as UTF-8" report wide.txt
}

@test "memory is read for a user in very many groups, and a foreign /proc is refused" {
    [[ $(id -u) -eq 0 ]] || skip "only root can choose its groups"
    setpriv --groups="$(seq -s, 1000000 1001500)" "$GCBENCH" --alloc=system --preset=0xbench --forks=1 --output=r.json
    holds r.json '.cases[0].forks[0].peak_rss_bytes | . > 3e6 and . < 9e6'
    unshare -pf true || skip "no PID namespace can be made here"
    run -2 unshare -pf "$GCBENCH" soak --alloc=system -- true
    contains "$output" "--mount-proc"
}
