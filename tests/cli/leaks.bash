# shellcheck shell=bash
# shellcheck disable=SC2016,SC2034
# What the tests of leaks share.

GROWER=$BUILD/programs/grower

# blames FUNCTION BYTES_PER_SECOND
blames() {
    holds r.json 'all(.cases[].diagnosis; .verdict == "program-leak" and .sites[0].function == $function and
        all(., .sites[0]; .growth_bytes_per_second / $rate - 1 | fabs < 0.2))' --arg function "$1" --argjson rate "$2"
}
