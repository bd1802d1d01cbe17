/* Reasons not to trust a result, each with a remedy. */
#ifndef GCBENCH_ANALYSIS_DOUBTS_H
#define GCBENCH_ANALYSIS_DOUBTS_H

#include "harness/model/result.h"

/* Adds a warning for each that the samples or the machine record show. Drift
 * can be seen only in `even_rounds`, which were spread evenly over the run. */
void doubts_add(struct result *result, bool even_rounds);

#endif
