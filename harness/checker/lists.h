/* The checks, by subject. Each list ends with a row that has no name. */
#ifndef GCBENCH_CHECKER_LISTS_H
#define GCBENCH_CHECKER_LISTS_H

#include "harness/checker/check.h"

extern const struct check block_checks[], failure_checks[], entry_checks[],
    thread_checks[], hardening_checks[];

#endif
