/* The only way a workload gets memory. Compiled once for each backend, which
 * HEAP_BACKEND names, and once more with HEAP_SAMPLED set for sample mode.
 *
 * No call returns NULL: exhaustion ends the fork with status "oom". Sizes are
 * not zero. Blocks are aligned for pointers and doubles. A block survives only
 * while it is reachable, by its first byte, from a stack or a root block.
 * A precise collector sees only the roots that heap_precise.h declares. */
#ifndef GCBENCH_ALLOCATORS_HEAP_H
#define GCBENCH_ALLOCATORS_HEAP_H

#include <string.h>

#include "allocators/heap_control.h"
#include "allocators/keys.h"
#include "harness/base/clock.h"
#include "harness/base/latency.h"

/* Defines backend_alloc and its kin, HEAP_NEEDS_RELEASE as 0 or 1, and any of
 * the traits below. docs/backends.md lists them all. */
#include HEAP_BACKEND

#ifndef HEAP_PRECISE /* It needs the hooks of heap_precise.h. */
#define HEAP_PRECISE 0
#endif

#ifndef HEAP_MOVES /* A block may change its address. */
#define HEAP_MOVES 0
#endif

#ifndef HEAP_ONE_THREAD /* Only one thread may use it. */
#define HEAP_ONE_THREAD 0
#endif

#include "allocators/heap_precise.h"

#ifndef HEAP_HAS_SPECIAL_BLOCKS
#define backend_try_zeroed(bytes) ((void)(bytes), NULL)
#define backend_try_aligned(bytes, alignment) ((void)(alignment), NULL)
#endif

#ifndef HEAP_SAMPLED
#define HEAP_SAMPLED 0
#endif

static ALWAYS_INLINE int64_t heap_sample_start(void)
{
    return HEAP_SAMPLED ? clock_now_ns() : 0;
}

static ALWAYS_INLINE void *heap_sample_stop(int64_t start_ns, void *block)
{
    if (HEAP_SAMPLED)
        latency_add_allocation(clock_now_ns() - start_ns);
    return block;
}

/* Its first `references` words are references, and no others are. Write each of
 * them before the next allocation. */
static ALWAYS_INLINE void *heap_alloc_object(struct heap *heap, size_t bytes,
                                             size_t references)
{
    int64_t start_ns = heap_sample_start();
    return heap_sample_stop(start_ns,
                            backend_alloc_object(heap, bytes, references));
}

/* May hold pointers anywhere, so a precise collector cannot serve it. The
 * contents are unspecified: write every field. */
static ALWAYS_INLINE void *heap_alloc(struct heap *heap, size_t bytes)
{
    int64_t start_ns = heap_sample_start();
    return heap_sample_stop(start_ns, backend_alloc(heap, bytes));
}

/* Never scanned, so it must not hold the only pointer to a block. */
static ALWAYS_INLINE void *heap_alloc_data(struct heap *heap, size_t bytes)
{
    int64_t start_ns = heap_sample_start();
    return heap_sample_stop(start_ns, backend_alloc_data(heap, bytes));
}

/* For replay: data blocks as calloc and posix_memalign make them. A backend
 * without such a call gives an ordinary block, zeroed if need be. */
static ALWAYS_INLINE void *heap_alloc_zeroed(struct heap *heap, size_t bytes)
{
    int64_t start_ns = heap_sample_start();
    void *block = backend_try_zeroed(bytes);
    return heap_sample_stop(
        start_ns,
        block ? block : memset(backend_alloc_data(heap, bytes), 0, bytes));
}

static ALWAYS_INLINE void *heap_alloc_aligned(struct heap *heap, size_t bytes,
                                              size_t alignment)
{
    int64_t start_ns = heap_sample_start();
    void *block =
        backend_try_aligned(bytes, GREATER(alignment, sizeof(void *)));
    return heap_sample_stop(start_ns,
                            block ? block : backend_alloc_data(heap, bytes));
}

/* Gives a data block a new size, keeping what fits of its contents. Not for a
 * precise collector. */
static ALWAYS_INLINE void *heap_resize(struct heap *heap, void *block,
                                       size_t old_bytes, size_t bytes)
{
    int64_t start_ns = heap_sample_start();
    return heap_sample_stop(start_ns,
                            backend_resize(heap, block, old_bytes, bytes));
}

/* Gives up `block`, from any thread; a collector ignores the call. `bytes` is
 * the size last requested. The caller clears its references, and may skip a
 * walk whose only purpose is to release when HEAP_NEEDS_RELEASE is 0. */
static ALWAYS_INLINE void heap_release(struct heap *heap, void *block,
                                       size_t bytes)
{
#if HEAP_SAMPLED && HEAP_NEEDS_RELEASE
    int64_t start_ns = clock_now_ns();
    backend_release(heap, block, bytes);
    latency_add_release(clock_now_ns() - start_ns);
#else
    backend_release(heap, block, bytes);
#endif
}

/* A thread gets its handle before it allocates, and gives it back. */
static inline struct heap *heap_attach(void)
{
    if (HEAP_SAMPLED)
        latency_thread_start();
    return backend_attach();
}

static inline void heap_detach(struct heap *heap)
{
    backend_detach(heap);
    if (HEAP_SAMPLED)
        latency_thread_stop();
}

#endif
