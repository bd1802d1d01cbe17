/* Warns of each way in which two saved runs did not do the same thing. */
#ifndef GCBENCH_ANALYSIS_FINDINGS_DIFFERENCES_H
#define GCBENCH_ANALYSIS_FINDINGS_DIFFERENCES_H

#include "harness/model/result.h"

/* Of sources 0 and 1. */
void differences_of_runs(struct result *result, bool same_seed);

/* Both must have a fork. Returns "trace" or "input" if they worked on other
 * data, and so do not compare; otherwise NULL. */
const char *differences_of_cases(struct result *result,
                                 const struct bench_case *old,
                                 const struct bench_case *new);

#endif
