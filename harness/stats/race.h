/* Tests of paired log ratios that may be looked at after every round. Evidence
 * against a true hypothesis ever reaches 1/a with a chance of at most a, so a
 * run may stop as soon as it likes. docs/method.md has the formula. */
#ifndef GCBENCH_STATS_RACE_H
#define GCBENCH_STATS_RACE_H

#include "harness/stats/summary.h"

/* Against the hypothesis that `logs` are centred on `centre`. */
double race_evidence(const double *logs, size_t count, double centre);

/* The geometric mean, amid the ratios against which there is less evidence
 * than `enough`. An end that is not yet bounded is 0 or infinity. */
struct ratio race_interval(const double *logs, size_t count, double enough);

/* How many times likelier `logs` are if centred on `gap` than if on 0. */
double race_odds_of_gap(const double *logs, size_t count, double gap);

/* Like race_interval, for many runs of a close pair. */
struct ratio race_close_interval(const double *logs, size_t count,
                                 double enough);

/* Pulls in any of `logs` that lie far from the rest: a hypervisor may take the
 * CPU for a while, which is charged to whichever side had its turn. */
void race_limit_outliers(double *logs, size_t count);

#endif
