#!/usr/bin/env bats
# A user's program on the JVM's collectors.
# shellcheck disable=SC2154,SC2016
# bats file_tags=wide,sanitized
load common

setup_file() {
    export CLASSPATH=$BATS_FILE_TMPDIR
    javac -d "$CLASSPATH" "$ROOT/tests/programs/Heap.java"
}

@test "the SPEC wins over the program's own flags, and its output stays as it was" {
    exits 0 exec --alloc=jvm:gc=serial,g1,z:heap=64M --forks=1 --check-output --show-output --output=r.json \
        -- sh -c 'java -XX:+UseParallelGC -Xms1g Heap 8 2>&1 | grep -v ^collections'
    holds r.json '[.cases[].allocator.effective | .gc, .["max-heap"]] == ["serial", "64M", "g1", "64M", "z", "64M"]'
    # ZGC may map its heap three times.
    holds r.json 'all(.cases[].summary; .peak_rss_bytes.mean < 130 * 1048576 and .collections.mean > 0)'
}

@test "collections and pauses are the JVM's own, over several JVMs, in the program's own heap" {
    exits 0 exec --alloc=jvm:gc=serial --forks=1 --show-output --output=r.json -- sh -c 'java -Xmx40m Heap 16 & java -Xmx40m Heap 16; wait'
    holds r.json '.cases[0] | .allocator.effective["max-heap"] == "40M" and (.summary.collections.mean - $own | fabs) <= 2' \
        --argjson own "$(awk '/^collections/ { sum += $2 } END { print sum }' <<<"$stderr")"
    exits 0 exec --alloc=jvm:gc=parallel:heap=32M --forks=1 --output=r.json -- javac -J-Xlog:gc:file=own.log -d . "$ROOT"/allocators/jvm/worker/gcbench/*.java
    holds r.json '.cases[0].summary | .collections.mean == $own[0] and (.gc_ns.mean / 1e6 / $own[1] - 1 | fabs) < 0.01' \
        --argjson own "$(awk '/ Pause .*ms$/ { count++; ms += $NF } END { print "[" count "," ms "]" }' own.log)"
}

@test "running out of memory is oom, in any thread, unless the program catches that" {
    exits 3 exec --alloc=jvm:gc=serial,shenandoah:heap=2M,8M --output=r.json -- java Heap 16
    holds r.json 'all(.cases[]; .status == "oom")'
    contains "$output" "too small for the program or its runtime to start"
    exits 3 exec --alloc=jvm:heap=32M --output=r.json -- java Heap 1 thread
    holds r.json '.cases[0].status == "oom"'
    exits 0 exec --alloc=jvm:heap=32M --forks=1 -- java Heap 1 caught
    contains "$stderr" "ran out of memory and went on"
}

@test "a JVM that lacks a flag, escapes them, is another one or is never started is said to" {
    exits 2 exec --alloc='jvm:option=-XX\:+UseNoSuchGC' -- java Heap 1
    contains "$output" "Unrecognized VM option 'UseNoSuchGC'"
    exits 3 exec --alloc=jvm:gc=serial -- sh -c 'java Heap 1; _JAVA_OPTIONS= java Heap 1'
    contains "$output" "_JAVA_OPTIONS was replaced or unset"
    exits 3 exec --alloc=jvm -- true
    contains "$output" "no process of the command uses a JVM"
    install -D /bin/true other/bin/java
    exits 3 exec --alloc="jvm:java=$PWD/other" -- "$(command -v java)" Heap 1
    contains "$output" "which is not what was asked for"
    refuses "cannot be watched" memory --alloc=jvm -- java Heap 1
}

@test "a report under mallocs says how to compare collectors, and gate and tune take them" {
    exits 0 exec "${ONCE[@]}" -- java Heap 1
    contains "$output" "give --alloc=jvm:gc=serial,parallel,g1"
    exits 1 gate --baseline=jvm:gc=serial:heap=16M --candidate=jvm:gc=serial:heap=200M --metric=rss -- java Heap 1
    exits 0 tune --alloc=jvm:gc=serial --memory-limit=80M --max-time=8s --output=r.json -- java Heap 8
    bash -c "$(grep -m1 '^    _JAVA' <<<"$output")"' /usr/bin/time -o kib -f %M java -XX:+UseG1GC Heap 8'
    [[ $(<kib) -lt $((80 << 10)) ]]
}

@test "curve gives one table, and least heaps that hold" {
    exits 0 curve --alloc=jvm:gc=serial,parallel --forks=2 --output=r.json -- java Heap 16
    [[ $output =~ Heap\ +jvm:gc=serial\ +jvm:gc=parallel && ${lines[0]} =~ ^(Use|Keep) ]]
    mib=$(jq '.curves[0].min_heap_bytes / 1048576' r.json)
    [[ $mib -gt 16 && $mib -le 28 ]]
    java -XX:+UseSerialGC "-Xms${mib}m" "-Xmx${mib}m" Heap 16
    run ! java -XX:+UseSerialGC "-Xms$((mib - 2))m" "-Xmx$((mib - 2))m" Heap 16
}

@test "tune starts from the JVM, and names a budget near the least that would do" {
    exits 1 tune --memory-limit=20M --max-time=30s --output=r.json -- java Heap 24
    holds r.json 'all(.cases[]; .allocator.name == "jvm") and .tuning.smallest_budget_bytes < 120 * 1048576'
}

@test "curve finds a heap for a program whose own is too small, and adds nothing to its output" {
    exits 0 curve --alloc=jvm:gc=parallel --forks=1 --max-time=20s -- java -Xmx16m -Xmn200m Heap 24
    contains "$output" "as it is today, the program fails"
    exits 0 exec --alloc=jvm:gc=parallel:heap=64M --forks=1 -- sh -c 'java -Xms512m -Xmn200m Heap 8 >out'
    [[ $(<out) == "done" ]]
}
