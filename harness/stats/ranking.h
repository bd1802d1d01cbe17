/* Ranks cases that ran in the same rounds by one metric, lower being better. */
#ifndef GCBENCH_STATS_RANKING_H
#define GCBENCH_STATS_RANKING_H

#include "harness/stats/summary.h"

struct standing {
    /* Over the best, with an interval corrected for every pair that might
     * have been compared. NaN for a failed case, or if there is no other. */
    struct ratio relative;
    bool best;
    bool tied; /* Ranked, and not shown to be worse than the best; or the best.
                */
};

struct ranking {
    struct standing
        *standings; /* Parallel to the cases; the caller frees it. */
    size_t ranked_count, tied_count;
};

static inline bool case_is_ranked(const struct bench_case *bench)
{
    return bench->status == STATUS_OK && !case_is_reference(bench) &&
           case_first_fork(bench);
}

struct ranking ranking_of(const struct bench_case *const *cases, size_t count,
                          const struct metric *metric, double confidence);

#endif
