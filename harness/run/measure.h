/* Runs one fork, watches its memory, and decides how it ended. */
#ifndef GCBENCH_RUN_MEASURE_H
#define GCBENCH_RUN_MEASURE_H

#include "harness/run/runner.h"

/* Fills `intake->fork`. Every failure is a status of the fork. */
void measure_fork(const struct measurement *measurement, struct intake *intake);

/* The same for up to MOST_IN_TURNS forks that take turns. If one fails, the
 * rest are interrupted. Their wall times include the others' turns. False if
 * they could not be started, which is no fault of theirs. */
bool measure_in_turns(const struct measurement *measurements,
                      struct intake *const *intakes, size_t count);

#endif
