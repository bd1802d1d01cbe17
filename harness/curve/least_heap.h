/* Finds the least heap in which each collector completes the benchmark. */
#ifndef GCBENCH_CURVE_LEAST_HEAP_H
#define GCBENCH_CURVE_LEAST_HEAP_H

#include "harness/curve/survey.h"

/* What it finds is in the cases; see heap_bounds_of. It stops after `limit_ns`
 * of the session, and then returns false. */
bool least_heap_search(struct survey *survey, int64_t limit_ns);

#endif
