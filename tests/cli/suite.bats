#!/usr/bin/env bats
# Suites of programs, and the check of their output.
# shellcheck disable=SC2154,SC2016
load common

@test "each line is a benchmark with its own input, steps and scores, however the file was saved" {
    mkdir "my suite"
    echo 7 >"my suite/seven"
    printf '\xef\xbb\xbf# Two programs\r\n\r\n%s\r\n%s\r\n%s\r\n' \
        "first --input=@SUITE@/seven --score='n:lower:([0-9]+)' --iterations=2 -- cat" \
        "second --prepare='cp @SUITE@/seven @DIR@/copy' \\" \
        "    -- WANTED=7 sh -c 'grep -q \$WANTED @DIR@/copy'" >"my suite/list"
    exits 0 exec --suite="my suite/list" --alloc=system,mimalloc --forks=2 --output=r.json
    contains "$output" "Over the suite"
    holds r.json '[.cases[] | [.workload, .label, .status, (.forks[0].iterations | length), .summary.n.mean]] ==
        [["first", "system", "ok", 2, 7], ["first", "mimalloc", "ok", 2, 7], ["second", "system", "ok", 1, null], ["second", "mimalloc", "ok", 1, null]]'
    holds r.json '.metric == "time" and (.cases[2].params.prepare | test("@SUITE@"))'
}

@test "a bad line is refused with its number, before anything runs" {
    bad() {
        printf 'fine -- touch ran\n# So\n%s\n' "$2" >list
        refuses "--suite=list: line 3: $1" exec --suite=list --alloc=system
        [[ ! -e ran ]]
    }
    bad "expected NAME [OPTION...] -- COMMAND" 'perl -e 1'
    bad "expected NAME [OPTION...] -- COMMAND" 'empty --'
    bad "an earlier line is named Fine too" 'Fine -- true'
    bad "'a/b' cannot be a name" 'a/b -- true'
    bad "--alloc is not about one program" 'x --alloc=system -- true'
    bad "unknown option --laod; did you mean --load?" 'x --laod=true -- true'
    bad "expected words as for a shell" 'x -- true | cat'
    bad "cannot find the program 'absent-program'" 'x -- absent-program'
    bad "--input: cannot read nothing" 'x --input=nothing -- cat'
    bad "--score: the pattern has no group" 'x --score=n:lower:1 -- cat'
    refuses "give standard, or a file" exec --suite=nowhere
    refuses "either a suite or a command" exec --suite=list -- true
    refuses "put them on its line" exec --suite=list --prepare=true
}

@test "a program that is not installed is left out, with its package named" {
    echo 'gone --package=its-package -- A=1 absent-program' >list
    refuses "install some of: its-package" exec --suite=list
    echo 'here --package=coreutils -- true' >>list
    exits 0 exec --suite=list --alloc=system --forks=1 --output=r.json
    contains "$output$stderr" "gone is not installed, and was left out of the suite; its package is its-package"
    holds r.json '[.cases[].workload] == ["here"]'
    exits 0 gate --suite=list --baseline=system --candidate=system --max-rounds=1 --report-only
    contains "$output" "could not be decided. 1 of the suite's programs is not installed, and did not run."
    contains "$output" "here time"
}

@test "a malloc that changes a program's output is invalid, even if it is the only one" {
    local program=(perl -e 'my @a = map { "some text " x 20 . $_ } 1 .. 5000; my @b = map { "$_" } @a; print unpack "%32C*", "@a@b"; warn $$')
    exits 3 exec --check-output --alloc="$MOCKS/scribbling.so" --forks=1 -- "${program[@]}"
    contains "$output" "invalid: its output is not what it prints on the system's malloc"
    exits 0 exec --check-output --alloc=mimalloc --forks=2 -- "${program[@]}"
    exits 3 exec --check-output --alloc=mimalloc --forks=1 -- sh -c 'echo $$'
    contains "$output" "its output differs from one run to the next"
}

@test "the gate judges each program of a suite" {
    printf '%s\n' "small -- perl -e 1" "large -- perl -e 'my @a = map { [\$_] } 1 .. 5e4'" >list
    exits 1 gate --suite=list --baseline=system --candidate="$MOCKS/fat.so" --metric=rss --threshold=30 --output=r.json
    holds r.json '[.comparisons[] | [.workload, .verdict]] == [["small", "pass"], ["large", "regression"]]'
}

@test "a comment is dropped as by a shell, and a quoted # is not one" {
    cat >my.suite <<'END'
a -- sh -c 'echo "$@" >a.txt' - one "#two" x#3 \#4 # five \
b -- sh -c 'echo "$@" >b.txt' - \
    one # it's two
END
    exits 0 exec --suite=my.suite --alloc=system --forks=1
    [[ $(<a.txt) == 'one #two x#3 #4' && $(<b.txt) == one ]]
    exits 0 exec --forks=1 --command="touch made # not-this"
    [[ -e made && ! -e not-this ]]
}

@test "\$1 is never gcbench's own argument" {
    echo 'a -- touch "$1"' >my.suite
    refuses 'a redirection or $1' exec --suite=my.suite
    refuses 'a redirection or $1' exec --command='touch ${2}'
}

@test "@SUITE@ works bare, in either quotes and in a glob, whatever its folder is called" {
    local folder="it's \"my\" \$suite"
    mkdir "$folder"
    echo 1 >"$folder/a.in"
    echo 2 >"$folder/b.in"
    cat >"$folder/my.suite" <<'END'
a --prepare='cat @SUITE@/a.in "@SUITE@/a.in" >steps' --conclude="cat '@SUITE@/b.in' >>steps" -- \
    sort -o sorted @SUITE@/*.in "@SUITE@/a.in"
END
    exits 0 exec --suite="$folder/my.suite" --alloc=system --forks=1
    [[ $(xargs <steps) == '1 1 2' && $(xargs <sorted) == '1 1 2' ]]
}

@test "@DIR@ works in a glob, and a program may print its places" {
    exits 0 exec --alloc=system --forks=1 --prepare='echo 1 >@DIR@/a; echo 2 >@DIR@/b' -- sort -o sorted '@DIR@/*'
    [[ $(xargs <sorted) == '1 2' ]]
    exits 0 exec --alloc=system,mimalloc --forks=2 --check-output -- echo "in @DIR@/x, on :@PORT@."
    exits 0 exec --alloc=system,mimalloc --forks=2 --check-output -- sh -c 'seq 65535' @PORT@
    exits 3 exec --alloc=system,mimalloc --forks=2 --check-output -- sh -c 'echo @DIR@ @PORT@ $$'
}

# bats test_tags=wide
@test "every program of the standard suite prints the same on glibc and on oneTBB's malloc" {
    exits 0 exec --suite=standard --alloc=system,tbb --forks=1 --output=r.json
    holds r.json '(.cases | length == 20 and all(.status == "ok" and .forks[0].checksum != null)) and
        ([.cases[].forks[0].checksum] | unique | length == 10) and all(.warnings[]; .code != "few-allocations")'
}

# bats test_tags=wide
@test "the gate on the standard suite fails a malloc that is slow, one that is fat, and one that corrupts" {
    local gate=(gate --suite=standard --baseline=system --fail-fast --output=r.json)
    exits 1 "${gate[@]}" --candidate="$MOCKS/spinning.so"
    holds r.json 'any(.comparisons[]; .metric == "time" and .verdict == "regression")'
    exits 1 "${gate[@]}" --candidate="$MOCKS/fat.so" --metric=rss
    exits 1 "${gate[@]}" --candidate="$MOCKS/scribbling.so"
    holds r.json 'any(.cases[]; .label == "candidate" and .status == "invalid")'
}

@test "a program that can run on one malloc only is left out of the ranking and of the gate, with the reason" {
    rebuild tied own_calls.c -Wl,--no-as-needed -l:libjemalloc.so.2
    printf '%s\n' "tied -- ./tied jemalloc" "free -- perl -e 1" >list
    exits 0 exec --suite=list --alloc=system,jemalloc,mimalloc --forks=2 --output=r.json
    contains "$output" "tied is left out, since it can run only on libjemalloc.so.2."
    holds r.json '[.cases[] | select(.workload == "tied").status] == ["unsupported", "ok", "unsupported"] and
        [.scorecard.time[] | .missing, .geometric_mean] == [.cases[] | select(.workload == "free") | 0, .relative.ratio]'
    exits 0 gate --suite=list --baseline=jemalloc --candidate=system --metric=rss --output=r.json
    holds r.json '[.comparisons[].workload] == ["free"]'
    contains "$output" "so that library would do the work"
}
