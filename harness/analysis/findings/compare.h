/* Judges a new result against an old one. */
#ifndef GCBENCH_ANALYSIS_FINDINGS_COMPARE_H
#define GCBENCH_ANALYSIS_FINDINGS_COMPARE_H

#include "harness/analysis/criteria.h"

struct compare_request {
    struct criteria judged;
    bool advise_time; /* Show time too, without judging it. */
    bool same_seed;   /* Forks of one round then had the same data. */
};

/* `result` holds the old cases as source 0 and the new as source 1, and has
 * its threshold and confidence. Adds the comparisons, the verdict, the cases
 * left out, and a warning for each way in which the two runs differ. */
void compare_sources(struct result *result,
                     const struct compare_request *request);

/* Adds a comparison of `bench`'s work, for the caller to complete. */
struct comparison *comparison_add(struct result *result,
                                  const struct bench_case *bench,
                                  const char *metric);

/* If either side was 0 in some fork, no ratio is honest: the row gives the
 * two means instead, and true is returned. */
bool comparison_explain_zero(struct comparison *row, struct criterion criterion,
                             const struct bench_case *old,
                             const struct bench_case *new);

#endif
