/* A copying collector. New blocks are bumped into a nursery. A minor collection
 * moves those that are reachable to the old space, and a major one moves all
 * that is reachable to a second space. Without a nursery, new blocks go
 * straight to the old space, and every collection is major. */
#ifndef GCBENCH_ALLOCATORS_COPYING_BACKEND_H
#define GCBENCH_ALLOCATORS_COPYING_BACKEND_H

#include "allocators/copying/keys.h"
#include "allocators/copying/layout.h"
#include "allocators/heap_control.h"

#define HEAP_NEEDS_RELEASE 0
#define HEAP_PRECISE 1
#define HEAP_MOVES 1
#define HEAP_ONE_THREAD 1

/* May collect. `bytes` counts the header. */
struct header *copying_allocate_slowly(size_t bytes, size_t references);
void copying_remember(void **slot);

void backend_add_roots(void **first, size_t count, size_t stride_bytes);

static ALWAYS_INLINE void *backend_alloc_object(struct heap *heap, size_t bytes,
                                                size_t references)
{
    size_t words = 1 + (bytes + 7) / 8;
    struct header *header = (void *)heap->cursor;
    if (UNLIKELY(8 * words > (size_t)(heap->limit - heap->cursor)))
        header = copying_allocate_slowly(8 * words, references);
    else
        heap->cursor += 8 * words;
    *header = (struct header){(uint32_t)words, (uint32_t)references};
    return header + 1;
}

static ALWAYS_INLINE void backend_push_root(struct heap *heap, void **slot)
{
    *heap->next_root++ = slot;
}

static ALWAYS_INLINE void backend_pop_root(struct heap *heap)
{
    heap->next_root--;
}

static ALWAYS_INLINE bool copying_is_young(const struct heap *heap,
                                           const void *block)
{
    return (uintptr_t)block - heap->nursery_start < heap->nursery_bytes;
}

/* A minor collection does not look at old blocks, so it must be told of each
 * reference from one to the nursery. */
static ALWAYS_INLINE void backend_store(struct heap *heap, void *object,
                                        void **slot, void *value)
{
    *slot = value;
    if (UNLIKELY(!copying_is_young(heap, object)) &&
        copying_is_young(heap, value))
        copying_remember(slot);
}

#endif
