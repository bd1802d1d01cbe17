# shellcheck shell=bash
# shellcheck disable=SC2016,SC2034
# What the tests of leaks share.

GROWER=$PROGRAMS/grower
TICKER=$PROGRAMS/ticker

# blames FUNCTION BYTES_PER_SECOND
blames() {
    holds r.json 'all(.cases[].diagnosis; .verdict == "program-leak" and .sites[0].function == $function and
        all(., .sites[0]; .growth_bytes_per_second / $rate - 1 | fabs < 0.2))' --arg function "$1" --argjson rate "$2"
}

# parts_are_true ALLOCATOR LAYOUT_ARGUMENT... expects each part within 5% of RSS of what
# the program works out for itself. Its RSS holds the tracker's 2 MiB too.
parts_are_true() {
    rm -f truth.json
    run "$GCBENCH" soak --alloc="$1" --duration=30ms --ready='test -s truth.json && sleep 0.03' --load='sleep 0.1' \
        --output=r.json -- "$PROGRAMS/layout" "${@:2}"
    jq -r --arg case "$*" '.cases[0].forks[0].vitals[-1].parts as $parts | input | .rss_bytes as $rss |
        "\($case): off by \([to_entries[] | .value - $parts[.key] | fabs] | max * 1000 / $rss | round / 10)% of RSS"' r.json truth.json
    holds r.json '.cases[0].forks[0].vitals[-1].parts as $parts | $truth[0] |
        ($parts | .rss_bytes == .live_bytes + .rounding_bytes + .holes_bytes + .idle_bytes + .other_bytes) and
        $parts.rss_bytes < .rss_bytes and (.rss_bytes as $rss | to_entries |
        all(.value - $parts[.key] | fabs < 0.05 * $rss + 2097152 * ($rss < 1e8 | if . then 1 else 0 end)))' --slurpfile truth truth.json
}

# says VERDICT [PART] expects that of every case.
says() {
    holds r.json 'all(.cases[].diagnosis; .verdict == $verdict and ($part == "" or .part == $part))' \
        --arg verdict "$1" --arg part "${2:-}"
}

# soak ALLOCATORS COMMAND... for just long enough to see a trend. On a busy machine, gcbench goes on until it has enough readings.
soak() {
    run --separate-stderr "$GCBENCH" soak --alloc="$1" --duration="${SOAK_DURATION:-900ms}" --output=r.json -- "${@:2}"
}
