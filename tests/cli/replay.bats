#!/usr/bin/env bats
# shellcheck disable=SC2154,SC2016
load common

TRACE=$ROOT/tests/data/trace.txt

@test "a trace gives its own figures on every malloc, and no collector is run" {
    exits 0 --workload=replay --trace="$TRACE" --forks=1 --iterations=2 --output=r.json
    holds r.json '[.cases[].allocator.name] | length >= 3 and index("bdwgc") == null'
    holds r.json 'all(.cases[]; (.trace | [.events, .threads, .skipped_frees]) == [12, 4, 1] and
        (.forks[0] | [.peak_live_bytes, .final_live_bytes, .iterations[].ops]) == [6400, 6000, 6, 6])'
    contains "$output" "1 free"
    refuses "no pointers" --trace="$TRACE" --alloc=bdwgc
    refuses "needs --trace" --workload=replay
    refuses "only to --workload=replay" --workload=classic --trace="$TRACE"
}

@test "the trace itself is left out of the memory measured" {
    yes $'1: malloc 0x10 8\n1: free 0x10' | head -n 1000000 >t.txt
    exits 0 --trace=t.txt --alloc=system --forks=1 --memory-limit=6M --output=r.json
    holds r.json '.cases[0] | .trace.bytes > 15e6 and (.forks[0].peak_rss_bytes | . > 1e6 and . < 3e6)'
}

@test "CRLF, blank lines, trailing fields and no last newline change nothing" {
    figures() {
        "$GCBENCH" --trace="$1" --alloc=system --forks=1 --format=json |
            jq -c '.cases[0] | [.trace.events, .forks[0].checksum, .forks[0].peak_live_bytes]'
    }
    sed 's/$/ 12345 67890\r\n \r/' "$TRACE" | head -c -5 >messy.txt
    [[ $(figures messy.txt) == "$(figures "$TRACE")" && $(figures messy.txt) == \[12,* ]]
}

@test "a bad trace is refused, with its line" {
    while IFS='|' read -r line message; do
        printf '1: malloc 0x10 8\n\n1: free 0x10\n1: malloc 0x20 8\n%s\n' "$line" >t.txt
        refuses "t.txt: line 5: $message" --trace=t.txt
    done <<'END'
2: free 0x10|0x10 is freed twice
1: realloc 0x30 0x10 8|0x10 is freed twice
1: malloc 0x20 8|0x20 is allocated while still in use
1: malloc 0x30|expected a size
1: malloc 0x30 -1|expected a size
1: malloc 30 8|expected a pointer
1: calloc 0x30 4294967296 4294967296|a block or an alignment is above
1: mall 0x30 8|expected malloc
1: malloc 0x30 8 1: free 0x30|more than one event on a line
1: malloc 0x30 81: free 0x30|more than one event on a line
hello|expected 'TID
END
    printf 'PK\3\4\0\0' >t.zip
    refuses "unzip it" --trace=t.zip
    refuses "no allocations" --trace=/dev/null
    refuses "not a line of text" --trace=/dev/zero
    seq 1025 | sed 's/.*/&: malloc 0x& 8/' >t.txt
    refuses "1,024 threads" --trace=t.txt
}

@test "a free or a realloc that was logged after its address was reused is replayed" {
    printf '%s\n' '1: malloc 0x10 100' '2: malloc 0x10 20' '1: realloc 0x30 0x10 3' \
        '1: malloc 0x40 4000' '2: malloc 0x40 50000' '2: free 0x40' '1: free 0x40' >t.txt
    exits 0 --trace=t.txt --alloc=system --forks=1 --output=r.json
    holds r.json '.cases[0].forks[0] | .iterations[0].ops == 5 and .final_live_bytes == 23'
}

@test "soak finds the leak within a trace, and clears one that has none" {
    for kept in 2 1000000; do
        awk -v kept=$kept 'BEGIN { for (i = 1; i <= 4000; i++) {
            printf "1: malloc 0x%x 200\n", i; if (i % kept) printf "1: free 0x%x\n", i } }' >"$kept.txt"
    done
    exits 1 soak --trace=2.txt --alloc=system --duration=200ms
    contains "$output" "live data keeps growing over the trace, to 391 KiB"
    exits 0 soak --trace=1000000.txt --alloc=system --duration=200ms
}

# bats test_tags=wide
@test "random traces keep their order across threads" {
    for seed in 1 2 3; do
        random_trace $seed >t.txt
        exits 0 --trace=t.txt --alloc=all,pool --threads=1,2 --forks=2 --timeout=30s --output=r.json
        holds r.json 'all(.cases[]; .forks[0].peak_live_bytes == .threads * $peak)' --argjson peak "$(<peak)"
    done
    exits 0 --trace=t.txt --alloc=system --mode=sample --forks=1 --output=r.json
    holds r.json '.cases[0].forks[0].iterations[-1] | ([.latency[].count] | add) == .ops'
    exits 3 --trace="$ROOT/tests/data/trace.txt" --alloc="$MOCKS/auditing.so:env=MOCK_DAMAGE=0"
    contains "$output" "invalid"
}
