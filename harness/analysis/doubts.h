/* Reasons not to trust a result, each with a remedy. */
#ifndef GCBENCH_ANALYSIS_DOUBTS_H
#define GCBENCH_ANALYSIS_DOUBTS_H

#include "harness/model/result.h"

/* Adds a warning for each that the samples or the machine record show. */
void doubts_add(struct result *result);

#endif
