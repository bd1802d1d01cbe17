/* The Boehm-Demers-Weiser collector. Its out-of-memory hook ends the fork, so
 * no result needs a check. */
#ifndef GCBENCH_ALLOCATORS_BDWGC_BACKEND_H
#define GCBENCH_ALLOCATORS_BDWGC_BACKEND_H

#define GC_THREADS
#define GC_NO_THREAD_REDIRECTS
#include <gc/gc.h>

#include "allocators/heap_control.h"

#define HEAP_NEEDS_RELEASE 0

enum { BDWGC_BATCH_STEP_BYTES = 8, BDWGC_BATCH_MAX_BYTES = 256 };

/* A root block, since it alone refers to the batches. */
struct heap {
    bool batched;
    void *batches[BDWGC_BATCH_MAX_BYTES / BDWGC_BATCH_STEP_BYTES];
};

void *bdwgc_new_batch(size_t bytes);

static ALWAYS_INLINE void *backend_alloc(struct heap *heap, size_t bytes)
{
    if (!heap->batched || bytes > BDWGC_BATCH_MAX_BYTES)
        return GC_malloc(bytes);
    size_t size_class = (bytes - 1) / BDWGC_BATCH_STEP_BYTES;
    void *block = heap->batches[size_class];
    if (UNLIKELY(!block))
        block = bdwgc_new_batch((size_class + 1) * BDWGC_BATCH_STEP_BYTES);
    heap->batches[size_class] = GC_NEXT(block);
    GC_NEXT(block) = NULL;
    return block;
}

static ALWAYS_INLINE void *backend_alloc_data(struct heap *heap, size_t bytes)
{
    (void)heap;
    return GC_malloc_atomic(bytes);
}

static ALWAYS_INLINE void *backend_resize(struct heap *heap, void *block,
                                          size_t old_bytes, size_t bytes)
{
    (void)heap;
    (void)old_bytes;
    return GC_realloc(block, bytes);
}

static ALWAYS_INLINE void backend_release(struct heap *heap, void *block,
                                          size_t bytes)
{
    (void)heap;
    (void)block;
    (void)bytes;
}

#endif
