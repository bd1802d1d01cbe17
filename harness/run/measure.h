/* Runs one fork, watches its memory, and decides how it ended. */
#ifndef GCBENCH_RUN_MEASURE_H
#define GCBENCH_RUN_MEASURE_H

#include "harness/run/runner.h"

/* Fills `intake->fork`. Every failure is a status of the fork. */
void measure_fork(const struct measurement *measurement, struct intake *intake);

/* The same for two forks that take turns. If one fails, the other is
 * interrupted. Their wall times include the other's turns. */
void measure_in_turns(const struct measurement measurements[2],
                      struct intake *const intakes[2]);

#endif
