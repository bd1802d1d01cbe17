/* The product's own gate on a simulated suite, for tests and for make bench. */
#ifndef GCBENCH_TESTS_UNIT_GATE_SIMULATION_H
#define GCBENCH_TESTS_UNIT_GATE_SIMULATION_H

#include <assert.h>

#include "harness/base/units.h"
#include "harness/stats/gate.h"
#include "tests/unit/noise.h"

enum { SUITE_BENCHMARKS = 12 };
enum noise_kind {
    NOISE_NORMAL,
    NOISE_RECORDED,
    NOISE_DRIFTING,
    NOISE_HEAVY_TAILED
};

struct machine_noise {
    enum noise_kind kind;
    double deviation; /* Of one fork's logarithm. */
    struct random random;
    const struct noise *recorded;
    size_t forks_run;
};

static inline double next_fork_log(struct machine_noise *noise)
{
    size_t at = noise->forks_run++;
    switch (noise->kind) {
    case NOISE_RECORDED:
        assert(noise->recorded);
        return log(noise->recorded->cpu_ns[at % NOISE_FORKS]);
    case NOISE_DRIFTING: /* Every fork is slower than the one before. */
        return noise->deviation * ((double)at + 0.3 * gaussian(&noise->random));
    case NOISE_HEAVY_TAILED: /* Half of a Cauchy: only ever slower. */
        return noise->deviation * tan(M_PI / 2 * uniform(&noise->random));
    default:
        return noise->deviation * gaussian(&noise->random);
    }
}

/* ln(candidate / baseline), for two forks in the order that a coin chose. */
static inline double next_pair_log(struct machine_noise *noise,
                                   double true_ratio)
{
    double first = next_fork_log(noise), second = next_fork_log(noise);
    return log(true_ratio) +
           (random_below(&noise->random, 2) ? first - second : second - first);
}

/* One benchmark, chosen at random, has `odd_ratio`. Adds to `*pairs`. */
static inline enum verdict simulate_gate(struct machine_noise *noise,
                                         double usual_ratio, double odd_ratio,
                                         bool fail_fast, double *pairs)
{
    struct gate gate;
    gate_init(&gate, &(struct gate_rules){SUITE_BENCHMARKS, 1, 0.05, 0.05, 1,
                                          500, fail_fast});
    size_t odd = random_below(&noise->random, SUITE_BENCHMARKS);
    noise->forks_run = random_below(&noise->random, NOISE_FORKS);
    for (size_t next; (next = gate_next(&gate)) != GATE_DONE; ++*pairs)
        gate_observe(&gate, next,
                     &(double){next_pair_log(
                         noise, next == odd ? odd_ratio : usual_ratio)});
    enum verdict verdict = gate_verdict(&gate);
    gate_release(&gate);
    return verdict;
}

#endif
