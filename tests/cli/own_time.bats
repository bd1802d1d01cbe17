#!/usr/bin/env bats
# shellcheck disable=SC2154,SC2016,SC2034
load common

# A rival for the first CPU. It is the test's $driver, which teardown ends.
crowd_first_cpu() {
    [[ -e /proc/self/schedstat ]] || skip "this kernel does not count waiting"
    taskset -c "$(first_cpu)" perl -e 'alarm 30; 1 while 1' 3>&- &
    driver=$!
}

@test "own time leaves out waiting for a CPU, in a worker and in a program" {
    crowd_first_cpu
    exits 0 --alloc=system --preset=0xbench --forks=3 --cpus="$(first_cpu)" --output=worker.json
    exits 0 exec --alloc=system --forks=3 --cpus="$(first_cpu)" --output=program.json -- perl -e '1 for 1 .. 3e6'
    for file in worker.json program.json; do
        holds $file '.cases[0].summary | .own_ns.n == 3 and .own_ns.mean > 0.99 * .cpu_ns.mean'
        holds $file '.cases[0] | ([.forks[].iterations[0] | [.wall_ns - .waiting_ns, ([.cpu_ns, .wall_ns] | min)] | max] | add / 3) as $own |
            all(.forks[]; .iterations[0].waiting_ns > 0) and (.summary.own_ns.mean / $own - 1 | fabs) < 1e-6'
    done
}

@test "own time keeps an allocator's sleeping" {
    crowd_first_cpu
    # 2,259,903 allocations make 112 naps of 2 ms.
    exits 0 --alloc="$MOCKS/napping.so" --preset=0xbench --forks=1 --cpus="$(first_cpu)" --output=r.json
    holds r.json '.cases[0].summary.own_ns.mean > 224e6'
}

@test "own time is unknown where several threads or processes work" {
    exits 0 --alloc=system,bdwgc:markers=2 "${TINY[@]}" --threads=1,2 --forks=1 --output=r.json
    holds r.json '[.cases[1:][].summary.own_ns] == [null, null, null]'
    exits 0 exec --alloc=system --forks=1 --output=r.json -- sh -c 'perl -e "1 for 1 .. 1e6"; true'
    holds r.json '.cases[0].summary.own_ns == null'
}
