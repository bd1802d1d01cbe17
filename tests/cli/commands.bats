#!/usr/bin/env bats
# Several programs, and metrics other than time.
# shellcheck disable=SC2154,SC2016
load common

SMALL='perl -e "my @a = (1) x 1e5"'
LARGE='perl -e "my @a = (1) x 1e6"'

@test "exec names the command that is faster and smaller" {
    exits 0 exec --command="$LARGE" --command="$SMALL" --command-name=large --command-name=small --output=r.json
    [[ ${lines[0]} == "small is faster and smaller than large"* ]]
    holds r.json '.answers[0].leaders == ["small"] and [.cases[] | .label, .allocator.label] == ["large", "system", "small", "system"]'
}

@test "with allocators every pair runs, and with none each keeps its own malloc" {
    exits 0 exec --command=true --command='A=1 printenv A' --alloc=system,mimalloc --forks=1 --output=r.json
    holds r.json '[.cases[].label] == ["true on system", "true on mimalloc", "A=1 printenv A on system", "A=1 printenv A on mimalloc"]'
    compile static 'int main(void) { return 0; }' -static
    compile linked 'int main(void) { return 0; }' -Wl,--no-as-needed -l:libjemalloc.so.2
    exits 0 exec --command=./static --command=./linked --command=./linked --forks=1 --output=r.json
    holds r.json '[.cases[] | .label, .allocator.name] == ["./static", "own", "./linked", "jemalloc", "./linked (3)", "jemalloc"]'
}

@test "gate fails the larger command, passes the same one, and shows each side's figure" {
    exits 1 gate --command="$SMALL" --command="$LARGE" --command-name=old --command-name=new --metric=rss --output=r.json
    contains "$output" "Metric old new Candidate/baseline"
    holds r.json '.comparisons[0] as $row | [.cases[].summary.peak_rss_bytes.mean] |
        (.[0] / $row.baseline - 1 | fabs) < 0.03 and (.[1] / $row.candidate - 1 | fabs) < 0.03'
    exits 0 gate --command="$SMALL" --command="$SMALL" --metric=rss --alloc=system,mimalloc --output=r.json
    holds r.json '[.comparisons[].benchmark] == ["exec alloc=system", "exec alloc=mimalloc"]'
}

@test "commands that cannot be taken are refused" {
    refuses "sh -c" exec --command='true | true'
    refuses "one quoted --command" exec --command=perl -- -e 1
    refuses "more of --command-name" exec --command=true --command-name=a --command-name=b
    refuses "two commands are named" exec --command=true --command=true --command-name=a --command-name=a
    refuses "two of --command" gate --command=true
    refuses "would overwrite the input" exec --command="cat $(touch in.json && echo in.json)" --output=in.json
}

@test "the judged metric gets the score, the ratio and the headline" {
    exits 0 --alloc=tcmalloc,system --live=256K --metric=RSS --output=r.json
    contains "$output" "system has the best peak RSS"
    contains "$output" "Score (MiB)"
    holds r.json '.answers[0].metric == "rss" and (.cases[0] | .score / .summary.peak_rss_bytes.mean - 1 | fabs < 0.05)'
    exits 0 tune --alloc=tcmalloc,system --live=256K --memory-limit=64M --metric=rss --max-time=2s --output=r.json
    holds r.json '.recommendation.spec | startswith("system")'
    exits 0 --alloc=system "${TINY[@]}" --forks=2 --metric=ops_per_second
    refuses "name one" --metric=cpu,rss
    exits 2 exec --alloc=system --metric=kept-rss -- true
    contains "$output" "needs a server"
}
