/*
 * Counts a program's first calls to malloc, to find one that makes hardly any.
 *
 * A wrapper would slow every call for good. So this points the loaded files'
 * own references to malloc at counters, and points them back after
 * MOST_COUNTED_CALLS.
 */
#ifndef GCBENCH_WITNESS_COUNT_CALLS_H
#define GCBENCH_WITNESS_COUNT_CALLS_H

#include "harness/base/common.h"

void count_calls_start(bool with_operator_new);

/* Some calls cannot be counted, so the program gets the benefit of the doubt.
 */
void count_calls_stop(void);

#endif
