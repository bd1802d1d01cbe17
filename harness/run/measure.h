/* Runs one fork, watches its memory, and decides how it ended. */
#ifndef GCBENCH_RUN_MEASURE_H
#define GCBENCH_RUN_MEASURE_H

#include "harness/run/runner.h"

/* Fills `intake->fork`. Every failure is a status of the fork. */
void measure_fork(const struct measurement *measurement, struct intake *intake);

#endif
