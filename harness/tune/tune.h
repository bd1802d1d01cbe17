/* Finds the fastest allocator and settings within a memory budget. */
#ifndef GCBENCH_TUNE_TUNE_H
#define GCBENCH_TUNE_TUNE_H

#include "harness/tune/tuner.h"

/* Fills in the result's `tuning` and, if anything fits, `recommendation`. */
void tune_run(struct tuner *tuner);

#endif
