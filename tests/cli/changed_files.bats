#!/usr/bin/env bats
# shellcheck disable=SC2154,SC2016
load common

@test "a library or an input that changes during a run makes its case invalid" {
    cp "$MOCKS/padded.so" lib.so
    cp "$MOCKS/spinning.so" next.so
    exits 3 exec --alloc=./lib.so --forks=3 --output=r.json -- sh -c '[ ! -e ran ] || mv next.so lib.so; : >ran'
    holds r.json '.cases[0] | [.forks[].status] == ["ok", "invalid"] and (.message | contains("lib.so was replaced"))'
    exits 3 exec --alloc=./lib.so --forks=3 -- rm lib.so
    contains "$output" "lib.so was removed"
    echo 1 >in
    exits 3 exec --alloc=system --forks=3 --input=in -- sh -c 'echo 2 >>in'
    contains "$output" "in was replaced or changed"
}

@test "compare refuses to judge a trace or an input whose content differs" {
    printf '1: malloc 0x10 64\n' >t.txt
    exits 0 --alloc=system --trace=t.txt --forks=3 --output=old.json
    printf '1: malloc 0x10 64\r\n\r\n' >t.txt
    exits 0 --alloc=system --trace=t.txt --forks=3 --output=same.json
    printf '1: malloc 0x10 65\n' >t.txt
    exits 0 --alloc=system --trace=t.txt --forks=3 --output=new.json
    exits 0 compare old.json same.json --threshold=100%
    exits 4 compare old.json new.json --threshold=100%
    contains "$output" "the content of its trace differs"
    exits 0 exec --alloc=system --forks=2 --input=t.txt --output=old.json -- cat
    exits 0 exec --alloc=system --forks=2 --output=new.json -- cat
    exits 4 compare old.json new.json --threshold=100%
}

@test "compare tells of another script, library, setting, variable or seed" {
    echo true >job.sh
    cp "$MOCKS/padded.so" lib.so
    exits 0 exec --alloc=system:as=a,system:env=N=1:as=b,./lib.so --forks=2 --output=old.json -- sh job.sh
    exits 0 compare old.json old.json --report-only
    [[ $stderr != *differ* ]]
    echo : >job.sh
    cp "$MOCKS/spinning.so" lib.so
    exits 0 exec --alloc=system:arena_max=1:as=a,system:env=M=1:as=b,./lib.so --forks=2 --seed=2 --output=new.json -- sh job.sh
    exits 0 compare old.json new.json --report-only
    for said in "argument job.sh differs" "arena_max was not set" "settings of b differ" "another build" "the seed differs"; do
        contains "$stderr" "$said"
    done
}
