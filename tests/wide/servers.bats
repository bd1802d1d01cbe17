#!/usr/bin/env bats
# shellcheck disable=SC2154,SC2016
load ../cli/common

REDIS=(redis-server --bind 127.0.0.1 --port @PORT@ --save '')

@test "gate --metric=cpu catches a malloc that burns CPU on a thread of its own" {
    exits 1 gate --baseline=system --candidate="$MOCKS/burning.so" --metric=cpu \
        --load='redis-cli -p @PORT@ -r 300 -i 0.001 incr n' -- perl -MIO::Socket -e '
        $client = IO::Socket::INET->new(LocalAddr => "127.0.0.1:@PORT@", Listen => 1)->accept;
        print $client ":1\r\n" while sysread $client, $_, 99; sleep'
}

@test "gate --metric=kept-rss catches one that never returns memory" {
    exits 1 gate --baseline=system:mmap_threshold=128K --candidate=system:mmap_max=0:trim_threshold=1G --metric=kept-rss --output=r.json \
        --load='redis-benchmark -p @PORT@ -t set -n 40 -r 1000000 -d 400000 -c 1 -q; redis-cli -p @PORT@ flushall sync' -- "${REDIS[@]}"
    holds r.json '.comparisons[0] | .candidate - .baseline > 12e6'
}

@test "memory agrees with Redis's own account of a heap from which most keys were deleted" {
    local script='for i = 1, 400000 do redis.call("set", i, string.rep("x", 200)) end for i = 1, 400000 do if i % 10 > 0 then redis.call("del", i) end end'
    exits 0 memory --max-slowdown=0 --output=r.json --load="redis-cli -p @PORT@ eval '$script' 0; sleep 12; redis-cli -p @PORT@ info memory >info" -- "${REDIS[@]}"
    figure() { sed -n "s/^allocator_$1:\([0-9]*\).*/\1/p" info; }
    holds r.json '.cases[0] | .allocator.name == "jemalloc" and .memory.cause == "holes" and (.memory.typical |
        (.live_bytes + .rounding_bytes - $allocated | fabs) < 0.1 * .rss_bytes and (.holes_bytes + .idle_bytes - ($active - $allocated) | fabs) < 0.1 * .rss_bytes)' \
        --argjson allocated "$(figure allocated)" --argjson active "$(figure active)"
}
