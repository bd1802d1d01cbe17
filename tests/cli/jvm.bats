#!/usr/bin/env bats
# shellcheck disable=SC2154,SC2016
# bats file_tags=wide
load common

ALL=jvm:gc=serial,parallel,g1,z,shenandoah,epsilon

@test "every Java workload has the checksum, counts and live data of C, on all six collectors" {
    exits 0 --alloc="$ALL,system" --workload=classic,binary-trees,mutate,cache --live=300K --threads=2 \
        --holes=1 --depth-step=3 --key=identity --mode=ss --forks=1 --output=r.json
    holds r.json '.cases | group_by(.workload) | length == 4 and all(length == 7 and
        (map(.forks[0] | [.checksum, .peak_live_bytes, (.iterations[] | .ops, .allocated_bytes)]) | unique | length) == 1)'
    holds r.json '[.cases[:6][].allocator.effective | .gc] == ["serial", "parallel", "g1", "z", "shenandoah", "epsilon"]'
    holds r.json '[.cases[0, 3].allocator.effective["node-bytes"]] == ["32", "40"]'
}

@test "the Java worker conforms by itself" {
    exits 0 check-worker -- java -jar "$BUILD/libexec/worker.jar"
}

# A pause that lies within another is logged first, and counts once.
pauses_in() {
    awk '/ Pause .*ms$/ { end = substr($1, 2) + 0; ns = $NF * 1e6
            if (count && end - ns < last_end - last_ns / 2) { count--; total -= last_ns }
            count++; total += ns; last_end = end; last_ns = ns }
        END { printf "%d %.0f\n", count, total }' "$1"
}

@test "collections and pauses are those of the JVM's own log" {
    for gc in serial parallel g1 z shenandoah epsilon; do
        tags=gc heap=:heap=14M
        if [[ $gc == z ]]; then tags='gc\,gc+phases'; fi
        if [[ $gc == epsilon ]]; then heap=; fi
        exits 0 --alloc="jvm:gc=$gc$heap:option=-Xlog\\:$tags\\:file=$gc.log\\:timenanos" \
            --preset=0xbench --mode=ss --iterations=3 --forks=1 --output=r.json
        read -r count total_ns < <(pauses_in "$gc.log")
        cycles=$(grep -o 'GC([0-9]*)' "$gc.log" | sort -u | wc -l)
        [[ $gc == epsilon || $cycles -gt 5 ]]
        holds r.json '.cases[0].forks[0] | (.pauses // []) as $pauses |
            ($pauses | length) == $count and ((([$pauses[].duration_ns] | add) // 0) - $total | fabs) < 1000 and
            ([.iterations[].gc_ns] | add) == (([$pauses[] | select(.measured_at_ns).duration_ns] | add) // 0) and
            # A few fall between the passes.
            ([.iterations[].collections] | add | . <= $cycles and . >= 0.7 * $cycles - 1)' \
            --argjson count "$count" --argjson total "$total_ns" --argjson cycles "$cycles"
    done
}

@test "the JIT is warm, the first pass is apart, and ZGC's heap counts once" {
    exits 0 --alloc=jvm:gc=z:heap=128M --preset=0xbench --forks=1 --output=r.json
    contains "$output" "First pass Idle RSS"
    holds r.json '.cases[0] | (.forks[0].iterations | .[0].passes == 1 and (map(select(.warmup)) | length) > 2) and
        .summary.first_pass_ns.mean == .forks[0].iterations[0].wall_ns and .summary.stall_ns.mean >= 0 and
        .summary.peak_rss_bytes.max - .summary.idle_rss_bytes.max < 160 * 1048576'
}

@test "a JIT that removes allocations makes the fork invalid" {
    cp -r "$ROOT/allocators/jvm/worker/gcbench" .
    sed -i 's/sink = Blocks.create/Blocks.create/; s/Blocks.mixedBytes(bits | BELOW_4_KIB)/16/' gcbench/Mutate.java
    javac -d classes gcbench/*.java
    jar cf leaky.jar -C classes .
    exits 3 --alloc=jvm:worker=leaky.jar --workload=mutate --live=1M --forks=1
    contains "$output" "the JIT removed allocations"
}

@test "a heap that is too small is oom, and inherited options change nothing" {
    exits 3 --alloc=jvm:gc=serial,z,epsilon:heap=512K,8M --forks=1 --output=r.json
    holds r.json 'all(.cases[]; .status == "oom")'
    JAVA_TOOL_OPTIONS=-XX:+UseParallelGC _JAVA_OPTIONS=-Xmx2m JDK_JAVA_OPTIONS=-Xint \
        exits 0 --alloc=jvm:gc=Serial:heap=33MB "${TINY[@]}" --mode=ss --forks=1 --output=r.json
    holds r.json '.cases[0].allocator.effective.flags | endswith("-XX:+UseSerialGC -Xms32m -Xmx32m") and (contains("Xint") | not)'
    contains "$stderr" "JAVA_TOOL_OPTIONS was ignored"
}

@test "what a JDK lacks is refused before anything runs" {
    printf '#!/bin/sh\ncase "$*" in *ZGC*) exec java -XX:+UseNoSuchGC ;; *Serial*) shift; set -- -Dgcbench.collector=g1 "$@" ;; esac\nexec java "$@"\n' >old-java
    chmod +x old-java
    refuses "Unrecognized VM option" --alloc=jvm:java=./old-java:gc=g1,z
    refuses "runs the collector serial, not g1" --alloc=jvm:java=./old-java:gc=serial
    refuses "name a JDK with java=" --alloc=jvm:java=./absent
    refuses "is not one of serial" --alloc=jvm:gc=cms
    refuses "as heap=" --alloc=jvm:option=-Xmx1g
    refuses "drop --mode=sample" --alloc=jvm --mode=sample
    refuses "cannot serve another program" exec --alloc=copying -- true
}

@test "soak finds the leak on the JVM, and calls a stable cache stable" {
    exits 1 soak --alloc=jvm:gc=serial:heap=200M --workload=cache --key=identity,stable --live=1M --duration=6s --output=r.json
    holds r.json '[.cases[].diagnosis | .verdict, .holder] == ["program-leak", "statement cache", "stable", null]'
}

@test "tune prints JVM flags that work, and gate judges one JDK against another" {
    exits 0 tune --alloc=jvm:gc=serial --live=1M --memory-limit=90M --max-time=60s --output=r.json
    read -ra flags < <(jq -r '.recommendation.steps[] | select(.kind == "flags").text' r.json)
    [[ ${flags[*]} == "-XX:+UseSerialGC -Xms"* ]]
    java "${flags[@]}" -version
    home=$(dirname "$(dirname "$(realpath "$(command -v java)")")")
    exits 1 gate --baseline=jvm:gc=serial:heap=8M --candidate="jvm:gc=serial:heap=200M:java=$home" \
        --workload=classic --live=1M --metric=rss --fail-fast
}

@test "serve has the checksum and counts of C, and times each request" {
    exits 0 --alloc=jvm:gc=serial,z,system --workload=serve --live=300K --threads=2 --rate=1000 --span=300ms --forks=1 --output=r.json
    holds r.json '.cases | (map(.forks[0] | [.checksum, .peak_live_bytes, (.iterations[-1] | .ops, .allocated_bytes)]) | unique | length) == 1 and
        all(.[].forks[0].iterations[-1]; ([.requests[].count] | add) == 600 and .wall_ns >= 300e6 and .cpu_ns < 300e6)'
    exits 3 --alloc=jvm --workload=serve --live=300K --rate=10000000 --span=10ms --forks=1
    contains "$output" "overloaded"
}

@test "a stall counts once, only if it is the work's own, and against utilisation" {
    # This java adds stalls to the log: one of 40 ms around one of 10, and one of a compiler before those.
    cat >java <<'END'
#!/bin/bash
java "$@" | perl -pe '$| = 1; $start = $1 if /^gcbench: pass \d+ (\d+)/; /^gcbench: end/ && $start or next;
    printf "[%dns] %s Stall (%s) %d.000ms\n", $start + $$_[0] * 1e6, @$_[1 .. 3]
        for [30, "Allocation", "C2 CompilerThread0", 25], [70, "Relocation", "main", 10], [90, "Allocation", "main", 40]'
END
    chmod +x java
    exits 0 --alloc=jvm:gc=z:heap=256M:java=./java --workload=serve --live=128K --rate=1000 --span=200ms --forks=1 --output=r.json
    holds r.json '.cases[0].summary | .stall_ns.mean == 40e6 and .mmu_10ms.mean == 0 and (.mmu_100ms.mean - 0.6 | fabs) < 0.02'
}
