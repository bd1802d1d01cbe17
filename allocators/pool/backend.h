/* The reference: free lists by size class for each thread, over bump chunks
 * that are never returned. It shows what a workload costs when allocation is
 * nearly free, and is no candidate for real use. */
#ifndef GCBENCH_ALLOCATORS_POOL_BACKEND_H
#define GCBENCH_ALLOCATORS_POOL_BACKEND_H

#include <string.h>

#include "allocators/heap_control.h"

#define HEAP_NEEDS_RELEASE 1

/* Classes rise in steps up to POOL_SMALL_BYTES, and then double. */
enum {
    POOL_STEP_BYTES = 8,
    POOL_SMALL_BITS = 8,
    POOL_SMALL_BYTES = 1 << POOL_SMALL_BITS,
    POOL_SMALL_CLASSES = POOL_SMALL_BYTES / POOL_STEP_BYTES,
    POOL_CLASSES = POOL_SMALL_CLASSES + 64 - POOL_SMALL_BITS,
};

struct pool_block {
    struct pool_block *next;
    struct pool_block *next_list; /* Only while shared between threads. */
};

struct heap {
    struct pool_block *free_lists[POOL_CLASSES];
    char *chunk;
    size_t chunk_left_bytes;
    struct heap *next_idle;
};

/* Returns a new free list of at least one block. */
struct pool_block *pool_refill(struct heap *heap, size_t size_class);

static ALWAYS_INLINE size_t pool_class(size_t bytes)
{
    if (bytes <= POOL_SMALL_BYTES)
        return (GREATER(bytes, sizeof(struct pool_block)) - 1) /
               POOL_STEP_BYTES;
    return (size_t)(POOL_SMALL_CLASSES + 63 - POOL_SMALL_BITS -
                    __builtin_clzll(bytes - 1));
}

static ALWAYS_INLINE void *backend_alloc(struct heap *heap, size_t bytes)
{
    size_t size_class = pool_class(bytes);
    struct pool_block *block = heap->free_lists[size_class];
    if (UNLIKELY(!block))
        block = pool_refill(heap, size_class);
    heap->free_lists[size_class] = block->next;
    return block;
}

static ALWAYS_INLINE void *backend_alloc_data(struct heap *heap, size_t bytes)
{
    return backend_alloc(heap, bytes);
}

static ALWAYS_INLINE void backend_release(struct heap *heap, void *block,
                                          size_t bytes)
{
    struct pool_block **list = &heap->free_lists[pool_class(bytes)];
    ((struct pool_block *)block)->next = *list;
    *list = block;
}

static ALWAYS_INLINE void *backend_resize(struct heap *heap, void *block,
                                          size_t old_bytes, size_t bytes)
{
    if (pool_class(old_bytes) == pool_class(bytes))
        return block;
    void *moved =
        memcpy(backend_alloc(heap, bytes), block, LESSER(old_bytes, bytes));
    backend_release(heap, block, old_bytes);
    return moved;
}

#endif
