/* What the workloads see of a precise mark-sweep collector for one thread. */
#ifndef MARK_SWEEP_BACKEND_H
#define MARK_SWEEP_BACKEND_H

#include <stddef.h>

#include "allocators/heap_control.h"
#include "allocators/keys.h"

#define HEAP_NEEDS_RELEASE 0
#define HEAP_PRECISE 1
#define HEAP_ONE_THREAD 1
#define HEAP_KEYS HEAP_SETTING

struct heap {
    void **roots[256]; /* The most that a workload pushes at once. */
    size_t root_count;
};

void *backend_alloc_object(struct heap *heap, size_t bytes, size_t references);
void backend_add_roots(void **first, size_t count, size_t stride_bytes);

static inline void backend_push_root(struct heap *heap, void **slot)
{
    heap->roots[heap->root_count++] = slot;
}

static inline void backend_pop_root(struct heap *heap)
{
    heap->root_count--;
}

/* Every collection traces the whole heap, so a store needs no barrier. */
static inline void backend_store(struct heap *heap, void *object, void **slot,
                                 void *value)
{
    (void)heap;
    (void)object;
    *slot = value;
}

#endif
