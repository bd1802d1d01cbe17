/* Which cases of a result belong together. */
#ifndef GCBENCH_MODEL_MATCH_H
#define GCBENCH_MODEL_MATCH_H

#include "harness/model/result.h"

/* What two cases must share besides their workload and its parameters. */
enum {
    MATCH_THREADS = 1 << 0,
    MATCH_REVISION = 1 << 1,
    MATCH_CHOICES = 1 << 2, /* What the command line set, which names it. */
    MATCH_LABEL = 1 << 3,
    MATCH_SOURCE = 1 << 4,
    MATCH_STAGE = 1 << 5,
};

/* Orders cases as strcmp orders strings; 0 if they match. */
int case_compare(const struct bench_case *a, const struct bench_case *b,
                 unsigned aspects);

/* For each case, the index of the first case that matches it, which may be
 * itself. The caller frees the list. */
size_t *result_first_matches(const struct result *result, unsigned aspects);

#endif
