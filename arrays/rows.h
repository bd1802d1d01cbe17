/* The short-lived garbage of one request: a list of small blocks. */
#ifndef GCBENCH_ARRAYS_ROWS_H
#define GCBENCH_ARRAYS_ROWS_H

#include "harness/workload/workload.h"

enum { ROWS_MEAN_BYTES = 56 };

/* Allocates `count` rows, drops them, and enters that in the ledger. */
void rows_fetch_and_drop(struct mutator *self, uint64_t count);

#endif
