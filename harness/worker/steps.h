/* The steps of a workload's life, each run across the crew. */
#ifndef GCBENCH_WORKER_STEPS_H
#define GCBENCH_WORKER_STEPS_H

#include "harness/worker/crew.h"

void step_setup(struct crew *crew);

/* Readies the workload for a pass that is not its first. */
void step_reset(struct crew *crew);

/* Returns the time from the first thread's start to the last one's end. */
int64_t step_iterate(struct crew *crew);

/* Returns the checksum, or ends the fork as "invalid". */
uint64_t step_verify(struct crew *crew);

/* On every thread in turn, since allocators keep a cache for each. */
bool step_purge(struct crew *crew);

void step_teardown(struct crew *crew);

#endif
