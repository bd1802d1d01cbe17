/* The long-lived array: pointer-free doubles, of which the first half holds
 * 1.0 / index and the second half is never touched. */
#ifndef GCBENCH_ARRAYS_ARRAY_H
#define GCBENCH_ARRAYS_ARRAY_H

#include "allocators/heap.h"

double *array_new(struct heap *heap, size_t length);

/* True if the first half is as it was set. Adds what it read to `*sum`. */
bool array_verify(const double *array, size_t length, uint64_t *sum);

#endif
