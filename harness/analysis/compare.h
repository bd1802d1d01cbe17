/* Judges a new result against an old one. */
#ifndef GCBENCH_ANALYSIS_COMPARE_H
#define GCBENCH_ANALYSIS_COMPARE_H

#include "harness/model/result.h"

struct compare_request {
    unsigned judged;  /* One bit for each criterion's index. */
    bool advise_time; /* Show time too, without judging it. */
    bool same_seed;   /* Forks of one round then had the same data. */
};

/* `result` holds the old cases as source 0 and the new as source 1, and has
 * its threshold and confidence. Adds the comparisons, the verdict, the cases
 * left out, and a warning for each way in which the two runs differ. */
void compare_sources(struct result *result,
                     const struct compare_request *request);

#endif
