/* The one interval of a race, which may be looked at after every round. */
#ifndef GCBENCH_STATS_RACE_H
#define GCBENCH_STATS_RACE_H

#include "harness/stats/summary.h"

/* A sum of squared deviations, and its degrees of freedom. */
struct spread {
    double squares, degrees;
};

/* What paired rounds say of the logarithm of a ratio. */
struct gap {
    double mean, variance; /* The variance is that of the mean. */
    double degrees;
    double bias; /* How far the way of measuring may have moved the mean. */
    size_t rounds;
};

/* Skips any of `logs` that are not finite. `borrowed` is what other samples say
 * of their spread. */
struct gap race_gap(const double *logs, size_t count, struct spread borrowed);

/* The mean of independent gaps, with Satterthwaite's degrees of freedom. */
struct gap race_mean_gap(const struct gap *gaps, size_t count);

static inline struct gap race_inverse_gap(struct gap gap)
{
    return (struct gap){-gap.mean, gap.variance, gap.degrees, -gap.bias,
                        gap.rounds};
}

/* Student's interval, widened by the bias. Every round is another chance to
 * miss, so after n rounds it may miss only 1 / 1.5n as often as `confidence`
 * allows. Its ends are NaN after one round. */
struct ratio race_interval(struct gap gap, double confidence);

/* Pulls in any of `logs` that lie far from the rest: a hypervisor may take the
 * CPU for a while, which is charged to whichever side had its turn. */
void race_limit_outliers(double *logs, size_t count);

#endif
