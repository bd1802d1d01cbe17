/* A moving collector for several threads, of which only one runs at a time. It
 * is there to test the roots and the blocking of threaded workloads. */
#ifndef GCBENCH_TESTS_BACKENDS_TURNS_BACKEND_H
#define GCBENCH_TESTS_BACKENDS_TURNS_BACKEND_H

#include "allocators/heap_control.h"

#define HEAP_NEEDS_RELEASE 0
#define HEAP_PRECISE 1
#define HEAP_MOVES 1

void *backend_alloc_object(struct heap *heap, size_t bytes, size_t references);
void backend_push_root(struct heap *heap, void **slot);
void backend_pop_root(struct heap *heap);
void backend_add_roots(void **first, size_t count, size_t stride_bytes);
void backend_store(struct heap *heap, void *object, void **slot, void *value);
void backend_enter_blocking(struct heap *heap);
void backend_leave_blocking(struct heap *heap);

#endif
