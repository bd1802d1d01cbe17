/* The measuring loop. An iteration is one pass of the workload, or as many as
 * fill the time asked for; every pass is verified, outside the timing. */
#ifndef GCBENCH_WORKER_ITERATIONS_H
#define GCBENCH_WORKER_ITERATIONS_H

#include "harness/worker/crew.h"

/* Runs and reports the warm-up and the measured iterations. */
void iterations_run(struct crew *crew, const struct request *request);

#endif
