/*
 * Counts a program's first calls to malloc, to find one that makes hardly any.
 *
 * A wrapper would slow every call for good. So this points the loaded files'
 * own references to malloc at counters, and points them back after
 * CENSUS_ENOUGH_CALLS.
 */
#ifndef GCBENCH_WITNESS_CENSUS_H
#define GCBENCH_WITNESS_CENSUS_H

#include "harness/base/common.h"

void census_start(bool with_operator_new);

/* Some calls cannot be counted, so the program gets the benefit of the doubt.
 */
void census_give_up(void);

#endif
