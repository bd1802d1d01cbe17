/* Measures each collector from a tight heap to a roomy one, and mallocs beside
 * them. */
#ifndef GCBENCH_CURVE_CURVE_H
#define GCBENCH_CURVE_CURVE_H

#include "harness/curve/survey.h"

/* For a program, first: runs it once on each contender as given. Returns the
 * shortest of those runs, or 0 if none completed. */
int64_t curve_look_at_program(struct survey *survey);

void curve_run(struct survey *survey);

#endif
