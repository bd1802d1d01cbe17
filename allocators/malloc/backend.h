/* The malloc backend. Every malloc runs this same machine code, and is called
 * through pointers resolved at start, with no function in between. */
#ifndef GCBENCH_ALLOCATORS_MALLOC_BACKEND_H
#define GCBENCH_ALLOCATORS_MALLOC_BACKEND_H

#include "allocators/heap_control.h"

#define HEAP_NEEDS_RELEASE 1
#define HEAP_HAS_SPECIAL_BLOCKS

/* Those after `release` are NULL where the library lacks them. */
struct malloc_calls {
    void *(*alloc)(size_t bytes);
    void (*release)(void *block);
    void *(*resize)(void *block, size_t bytes);
    void *(*zeroed)(size_t count, size_t bytes);
    int (*aligned)(void **block, size_t alignment, size_t bytes);
};

extern struct malloc_calls malloc_calls __attribute__((visibility("hidden")));

void *malloc_resize_by_copy(void *block, size_t old_bytes, size_t bytes);

static ALWAYS_INLINE void *malloc_checked(void *block, size_t bytes)
{
    if (UNLIKELY(!block))
        heap_exhausted(bytes);
    return block;
}

static ALWAYS_INLINE void *backend_alloc(struct heap *heap, size_t bytes)
{
    (void)heap;
    return malloc_checked(malloc_calls.alloc(bytes), bytes);
}

static ALWAYS_INLINE void *backend_alloc_data(struct heap *heap, size_t bytes)
{
    return backend_alloc(heap, bytes);
}

static ALWAYS_INLINE void *backend_try_zeroed(size_t bytes)
{
    return malloc_calls.zeroed
               ? malloc_checked(malloc_calls.zeroed(1, bytes), bytes)
               : NULL;
}

static ALWAYS_INLINE void *backend_try_aligned(size_t bytes, size_t alignment)
{
    void *block = NULL;
    if (malloc_calls.aligned &&
        malloc_calls.aligned(&block, alignment, bytes) != 0)
        heap_exhausted(bytes);
    return block;
}

static ALWAYS_INLINE void *backend_resize(struct heap *heap, void *block,
                                          size_t old_bytes, size_t bytes)
{
    (void)heap;
    if (UNLIKELY(!malloc_calls.resize))
        return malloc_resize_by_copy(block, old_bytes, bytes);
    return malloc_checked(malloc_calls.resize(block, bytes), bytes);
}

static ALWAYS_INLINE void backend_release(struct heap *heap, void *block,
                                          size_t bytes)
{
    (void)heap;
    (void)bytes;
    malloc_calls.release(block);
}

#endif
