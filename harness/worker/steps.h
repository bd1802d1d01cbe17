/* The steps of a workload's life, each run on every team. */
#ifndef GCBENCH_WORKER_STEPS_H
#define GCBENCH_WORKER_STEPS_H

#include "harness/worker/teams.h"

void step_setup(struct teams *teams);

/* Readies the workload for a pass that is not its first. */
void step_reset(struct teams *teams);

/* Returns the time from the first thread's start to the last one's end. */
int64_t step_iterate(struct teams *teams, bool is_warmup);

/* Returns the checksum, or ends the fork as "invalid". */
uint64_t step_verify(struct teams *teams);

/* On every thread in turn, since allocators keep a cache for each. */
bool step_purge(struct teams *teams);

void step_teardown(struct teams *teams);

#endif
