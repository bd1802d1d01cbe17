#!/usr/bin/env bats
# shellcheck disable=SC2154,SC2016
# bats file_tags=wide,sanitized
load common

REDIS_ON_PORT=(redis-server --bind 127.0.0.1 --port @PORT@ --save '')
LAYOUT=$PROGRAMS/layout

# break_down ALLOCATORS LAYOUT_ARGUMENT...
break_down() {
    LAYOUT_ENDS=1 exits 0 memory --alloc="$1" --max-slowdown=0 --output=r.json -- "$LAYOUT" "${@:2}"
}

@test "the cause is the part that the program was built to have" {
    break_down system dense 32 fork
    holds r.json '.cases[0].memory | .cause == "live" and (.held_by[0] | .function == "make_entry" and .held_bytes > 25e6)'
    contains "${lines[0]}" "is live data"
    break_down jemalloc mapped 32
    holds r.json '.cases[0].memory | .cause == "other" and .typical.own_maps_bytes > 33e6'
    break_down tcmalloc dropped 32 threads
    holds r.json '.cases[0].memory | .cause == "idle" and .peak.rss_bytes >= .typical.rss_bytes and
        (.typical | .live_bytes + .rounding_bytes + .holes_bytes + .idle_bytes + .other_bytes == .rss_bytes)'
}

@test "holes are put on the function whose blocks survive, not on the one that allocated most" {
    break_down mimalloc,system sparse 32
    holds r.json 'all(.cases[].memory; .cause == "holes" and (.pinned_by[0] | .function == "make_entry" and .pinned_bytes > 15e6))'
    contains "$output" "pin the holes"
}

# bats test_tags=clock
@test "the lines of a remedy for idle pages halve RSS in a shell" {
    exits 0 memory --duration=300ms --max-slowdown=100 --interleave=off --output=r.json --output=r.svg --output=r.html -- "$LAYOUT" dropped 32
    [[ ${#lines[@]} -le 30 ]]
    holds r.json '.remedy | .typical_rss_bytes < .today_rss_bytes / 2 and (.environment | length) > 0'
    holds r.json '.remedy | .peak_rss_bytes > 32e6 and .today_peak_rss_bytes > 32e6 and (.spec | split(":") | length) <= 3'
    contains "$stderr" "the program will run again"
    grep -q '>idle</text>' r.svg
    grep -q 'Typical RSS' r.html
    rm truth.json
    bash -c "$(grep '^    [A-Z_]*=' <<<"$output")"' exec "$0" dropped 32' "$LAYOUT" 3>&- &
    driver=$!
    wait_until test -s truth.json
    holds truth.json '.rss_bytes < 16e6'
}

@test "live data gets no remedy, and nothing is tried for it" {
    LAYOUT_ENDS=1 exits 0 memory --output=r.json -- "$LAYOUT" dense 32
    holds r.json 'has("remedy") and .remedy == null and (.cases | length) == 1'
    contains "$output" "The program must keep less data"
}

# bats test_tags=clock
@test "a program that fails, was never read or is interrupted is told of, and what was read is kept" {
    exits 3 memory --output=r.json -- perl -e '$a = "x" x 2e7; select undef, undef, undef, 0.3; die "no luck"'
    contains "$output" "no luck"
    holds r.json '.cases[0] | .status == "crashed" and .memory.typical.live_bytes > 2e7'
    jq '.cases[0] |= (del(.memory, .message) | .status = "ok" | .forks[0] |= (del(.vitals, .message) | .status = "ok"))' r.json >unread.json
    exits 0 report unread.json
    contains "$output" "too soon for its memory to be read"
    "$GCBENCH" memory --output=r.json -- sh -c '"$0" dense 16 & sleep 0.5; touch ready; wait' "$LAYOUT" >out 2>&1 3>&- &
    driver=$!
    wait_until test -e ready
    kill "$driver"
    wait_until is_gone "$driver"
    holds r.json '(.complete | not) and .cases[0].memory.peak.live_bytes > 16e6'
    contains "$(<out)" "incomplete"
}

# bats test_tags=clock
@test "a script that ends its own background work has not failed" {
    exits 0 memory --max-slowdown=0 --output=r.json -- sh -c '"$0" dropped 32 & sleep 0.5; kill $!' "$LAYOUT"
    holds r.json '.cases[0] | .status == "ok" and .memory.cause == "idle"'
}

# bats test_tags=clock
@test "no remedy is given for a busy program that never ends, nor for one whose second run differs" {
    local dropped='@a = map { "x" x 20000 } 1 .. 2000; @a = ($a[-1]);'
    exits 0 memory --duration=400ms --output=r.json -- perl -e "$dropped"' $n++ while 1'
    holds r.json '.remedy == null'
    contains "$output" "the program is busy and does not end"
    exits 0 memory --output=r.json -- perl -e 'if (mkdir "done") { '"$dropped"' } select undef, undef, undef, 0.4'
    holds r.json '.remedy == null and (.cases | length) == 2'
    contains "$output" "No remedy is given, after 0 trials: run again, the program held"
}

# bats test_tags=clock
@test "a search that had no time blames nobody" {
    exits 0 memory --duration=400ms --max-time=500ms -- "$LAYOUT" dropped 32
    contains "$output" "No remedy is given, after 0 trials: --max-time cut the search"
    [[ $output != *"The program could"* ]]
}

@test "memory names the cause on every malloc" {
    local mallocs known
    for known in "live dense 64" "holes sparse 64 threads" "idle dropped 64 fork" "other mapped 64" "live awkward 64"; do
        mallocs=system,jemalloc,mimalloc,tcmalloc
        # Scudo 19 gives its idle pages back by itself.
        [[ $known == idle* ]] || mallocs+=,scudo
        # shellcheck disable=SC2086 # They are several words.
        break_down $mallocs ${known#* }
        holds r.json '[.cases[].memory.cause] | length >= 4 and unique == [$cause]' --arg cause "${known%% *}"
    done
}

@test "memory agrees with Redis's own account of a heap from which most keys were deleted" {
    local script='for i = 1, 400000 do redis.call("set", i, string.rep("x", 200)) end for i = 1, 400000 do if i % 10 > 0 then redis.call("del", i) end end'
    exits 0 memory --max-slowdown=0 --output=r.json --load="redis-cli -p @PORT@ eval '$script' 0; sleep 12; redis-cli -p @PORT@ info memory >info" -- "${REDIS_ON_PORT[@]}"
    figure() { sed -n "s/^allocator_$1:\([0-9]*\).*/\1/p" info; }
    holds r.json '.cases[0] | .allocator.name == "jemalloc" and .memory.cause == "holes" and (.memory.typical |
        (.live_bytes + .rounding_bytes - $allocated | fabs) < 0.1 * .rss_bytes and (.holes_bytes + .idle_bytes - ($active - $allocated) | fabs) < 0.1 * .rss_bytes)' \
        --argjson allocated "$(figure allocated)" --argjson active "$(figure active)"
}
