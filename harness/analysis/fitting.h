/* One model of all the samples of a benchmark: its whole rounds, and its runs
 * in turns. */
#ifndef GCBENCH_ANALYSIS_FITTING_H
#define GCBENCH_ANALYSIS_FITTING_H

#include "harness/analysis/pairing.h"
#include "harness/stats/effects.h"

struct fitting {
    struct effects effects; /* Of the cases, by their positions. */
    double log_level; /* Adding a case's effect gives its figure in an average
                         round. */
};

/* `pairings[i * count + j]` says whether the turns of cases i and j count. With
 * NULL, all do that are not set aside. The caller releases the effects. */
struct fitting fitting_of(const struct bench_case *const *cases, size_t count,
                          const struct metric *metric,
                          const struct pairing *pairings);

#endif
