/* Makes a backend of an allocator that manages one fixed arena. A backend.h
 * defines these, and then includes this file:
 *
 *   ARENA_NAME                 A short name, in quotes.
 *   arena_init(memory, bytes)  Takes the arena, which starts on a page.
 *   arena_alloc(bytes)         Returns a block aligned to 8, or NULL.
 *   arena_free(block)
 *
 * No two calls overlap. harness/worker/arena.c has the rest of the backend. */
#ifndef GCBENCH_ALLOCATORS_ARENA_H
#define GCBENCH_ALLOCATORS_ARENA_H

#include <pthread.h>

#include "allocators/heap_control.h"

#define HEAP_NEEDS_RELEASE 1
#define HEAP_KEYS HEAP_SETTING

/* All threads have the same one. */
struct heap {
    pthread_mutex_t lock;
};

static ALWAYS_INLINE void *backend_alloc(struct heap *heap, size_t bytes)
{
    pthread_mutex_lock(&heap->lock);
    void *block = arena_alloc(bytes);
    pthread_mutex_unlock(&heap->lock);
    if (UNLIKELY(!block))
        heap_exhausted(bytes);
    return block;
}

static ALWAYS_INLINE void *backend_alloc_data(struct heap *heap, size_t bytes)
{
    return backend_alloc(heap, bytes);
}

static ALWAYS_INLINE void backend_release(struct heap *heap, void *block,
                                          size_t bytes)
{
    (void)bytes;
    pthread_mutex_lock(&heap->lock);
    arena_free(block);
    pthread_mutex_unlock(&heap->lock);
}

static ALWAYS_INLINE void *backend_resize(struct heap *heap, void *block,
                                          size_t old_bytes, size_t bytes)
{
    void *moved =
        memcpy(backend_alloc(heap, bytes), block, LESSER(old_bytes, bytes));
    backend_release(heap, block, old_bytes);
    return moved;
}

#endif
