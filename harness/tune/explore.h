/* Proposes candidates, most promising first, so that a short search still
 * tries what matters. Each gets one fork here. */
#ifndef GCBENCH_TUNE_EXPLORE_H
#define GCBENCH_TUNE_EXPLORE_H

#include "harness/tune/tuner.h"

void tune_explore(struct tuner *tuner);

#endif
