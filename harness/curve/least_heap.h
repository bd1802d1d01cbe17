/* Finds the least heap in which each collector completes the benchmark. */
#ifndef GCBENCH_CURVE_LEAST_HEAP_H
#define GCBENCH_CURVE_LEAST_HEAP_H

#include "harness/curve/survey.h"

/* What it finds is in the cases; see heap_bounds_of. */
void least_heap_search(struct survey *survey);

#endif
