/* Runs the user's own program, each fork from the launcher. */
#ifndef GCBENCH_PROGRAM_RUNNER_H
#define GCBENCH_PROGRAM_RUNNER_H

#include "harness/run/runner.h"

extern const struct runner program_runner;

#endif
