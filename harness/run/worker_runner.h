/* Runs workloads, each fork in one of gcbench's own workers. */
#ifndef GCBENCH_RUN_WORKER_RUNNER_H
#define GCBENCH_RUN_WORKER_RUNNER_H

#include "harness/run/runner.h"

extern const struct runner worker_runner;

#endif
