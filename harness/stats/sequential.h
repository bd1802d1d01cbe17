/* A test that may be looked at after every pair. It bets on the sign of
 *
 *     x = ln(candidate / baseline) - ln(1 + threshold).
 *
 * At the threshold, the coin that orders each pair makes x symmetric whatever
 * the drift or the tails. Each bettor's wealth is then a martingale, and by
 * Ville's inequality it ever reaches 1/a with a chance of at most a. */
#ifndef GCBENCH_STATS_SEQUENTIAL_H
#define GCBENCH_STATS_SEQUENTIAL_H

#include "harness/model/findings.h"
#include "harness/stats/summary.h"

enum { SEQUENTIAL_BETS = 6 };

struct sequential {
    double mean_up,
        mean_down; /* Wealth from betting on x above, and below, 0. */
    double sum;
    double up[SEQUENTIAL_BETS], down[SEQUENTIAL_BETS];
};

void sequential_init(struct sequential *test);
void sequential_add(struct sequential *test, double x);

/* Shares the wealth out evenly again, for when the noise is about to change.
 * The mean stays, so the guarantee does. */
void sequential_rebalance(struct sequential *test);

/* `alpha` is this test's own share of the false alarms allowed, and `beta` the
 * chance of passing what lies at the threshold. Inconclusive until decided. */
enum verdict sequential_verdict(const struct sequential *test, double alpha,
                                double beta);

/* What a test was given, in order. */
struct sequence {
    double *logs;
    size_t count;
    size_t rebalanced_at; /* Before the log of this index; 0 for never. */
};

/* The geometric mean, between the thresholds that these pairs would have ruled
 * out. Each end holds with a chance of 1 - `alpha`, however the run stopped;
 * one that is not yet bounded is 0 or infinity. */
struct ratio sequential_interval(struct sequence sequence, double alpha);

#endif
