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

/* `alpha` is this test's own share of the false alarms allowed, and `beta` the
 * chance of passing what lies at the threshold. Inconclusive until decided. */
enum verdict sequential_verdict(const struct sequential *test, double alpha,
                                double beta);

/* The geometric mean, between the thresholds that these pairs would have ruled
 * out. Each end holds with a chance of 1 - `alpha`, however the run stopped;
 * one that is not yet bounded is 0 or infinity. */
struct ratio sequential_interval(const double *logs, size_t count,
                                 double alpha);

#endif
