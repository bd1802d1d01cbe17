#!/usr/bin/env bats
# Only equal work is compared.
# shellcheck disable=SC2154,SC2016
load common

@test "a command that fails in another way than the first neither wins nor passes" {
    local seed commands=(--ignore-failure --command='sh -c "sleep 0.02; exit 1"' --command-name=old --command='sh -c "exit 2"' --command-name=new)
    for seed in 1 2 3; do
        exits 3 exec "${commands[@]}" --seed=$seed --forks=1 --output=r.json
        holds r.json '[.cases[].status] == ["ok", "invalid"]'
        contains "$output" "it exited with status 2, and old with 1"
    done
    exits 1 gate "${commands[@]}"
}

@test "checked output must agree between commands" {
    exits 1 gate --check-output --command='echo 41' --command='echo 42'
    contains "$output" "its output is not what echo 41 prints"
    exits 0 exec --check-output --forks=1 --command='echo 42' --command='printf "42\n"'
}

# bats test_tags=wide,clock
@test "a program that works until a deadline is not ranked by time, but is by what it did" {
    local job=(perl -MTime::HiRes=time -e '$end = time + 0.2; $n++ while time < $end; print "$n done"')
    exits 3 exec --alloc=system,mimalloc --forks=3 --output=r.json -- "${job[@]}"
    holds r.json 'all(.cases[]; .status == "invalid")'
    contains "$output" "it runs until a deadline"
    exits 0 exec --alloc=system,mimalloc --forks=3 --score='n:higher:([0-9]+) done' -- "${job[@]}"
}

@test "one that does a fixed amount of work and then waits for a deadline is ranked" {
    exits 0 exec --alloc=system,mimalloc --forks=3 -- perl -MTime::HiRes=time,sleep,clock_gettime -e '
        $end = time + 0.2; 1 while clock_gettime(2) < 0.07; sleep $end - time if time < $end'
}

@test "a judged score of 0, or a load at a set rate, ranks nothing" {
    run "$GCBENCH" exec --alloc=system,mimalloc --forks=2 --score='a:lower:a ([0-9]+)' --score='b:lower:b ([0-9]+)' --metric=b -- echo a 1 b 0
    contains "$output" "its b is 0, which has no ratio"
    refuses "keeps a set rate" exec --alloc=system,mimalloc --load='pgbench -T 1 -R 200' -- true
}

@test "a report says at its top that the other command failed" {
    exits 3 exec --forks=1 --command=true --command=false
    [[ ${lines[0]} == "Nothing could be compared, since all but one failed: false"* ]]
    exits 1 gate --command=true --command=false
    contains "$(head -4 <<<"$output" | xargs)" "failed (crashed), and has no figures"
}
