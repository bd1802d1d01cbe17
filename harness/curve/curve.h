/* Measures each collector from a tight heap to a roomy one, and mallocs beside
 * them. */
#ifndef GCBENCH_CURVE_CURVE_H
#define GCBENCH_CURVE_CURVE_H

#include "harness/curve/survey.h"

void curve_run(struct survey *survey);

#endif
