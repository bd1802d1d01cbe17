/* The measuring loop. An iteration is one pass of the workload, or as many as
 * fill the time asked for; every pass is verified, outside the timing. */
#ifndef GCBENCH_WORKER_ITERATIONS_H
#define GCBENCH_WORKER_ITERATIONS_H

#include "harness/worker/teams.h"

/* Runs and reports the warm-up and the measured iterations. */
void iterations_run(struct teams *teams, const struct request *request);

#endif
