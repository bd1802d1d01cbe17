/* The part of the heap interface that a precise collector needs. Include
 * heap.h, not this. Unless the backend sets HEAP_PRECISE, each hook is a plain
 * allocation, a plain store, or nothing.
 *
 * A collection can happen only in an allocation or in HEAP_BLOCKING. It may
 * move any block, and updates only roots and the references inside blocks.
 * A reference is NULL, or points to the first byte of a block. A backend that
 * needs a header keeps it in front of that byte. */
#ifndef GCBENCH_ALLOCATORS_HEAP_PRECISE_H
#define GCBENCH_ALLOCATORS_HEAP_PRECISE_H

/* No thread has more scoped roots than this at once. */
enum { HEAP_MAX_SCOPED_ROOTS = 256 };

#if HEAP_PRECISE

/* A workload that needs these is refused before it starts. */
#define backend_alloc(heap, bytes) ((void)(heap), (void)(bytes), heap_untyped())
#define backend_resize(heap, block, old_bytes, bytes)                          \
    ((void)(block), (void)(old_bytes), backend_alloc(heap, bytes))
static inline void *heap_untyped(void)
{
    record_fail("crashed",
                "the workload asked a precise collector for an untyped block");
}

#define backend_alloc_data(heap, bytes) backend_alloc_object(heap, bytes, 0)
#define backend_release(heap, block, bytes)                                    \
    ((void)(heap), (void)(block), (void)(bytes))

static ALWAYS_INLINE void heap_end_root(struct heap **heap)
{
    backend_pop_root(*heap);
}

/* Makes a local variable a root until the end of its scope. */
#define HEAP_ROOT(owner, variable)                                             \
    __attribute__((cleanup(heap_end_root),                                     \
                   unused)) struct heap *variable##_root =                     \
        (backend_push_root(owner, (void **)&(variable)), owner)

/* Makes `count` slots, `stride_bytes` apart, roots for good. They lie in a
 * root block, and are NULL now. */
#define HEAP_LASTING_ROOTS(first, count, stride_bytes)                         \
    backend_add_roots((void **)&(first), count, stride_bytes)

/* Sets `place`, a reference inside the block `object`. `value` is worked out
 * first, so it may allocate. The newest block needs no barrier. */
#define HEAP_STORE(owner, object, place, value)                                \
    do {                                                                       \
        void *stored = (value);                                                \
        backend_store(owner, object, (void **)&(place), stored);               \
    } while (0)

#else

#define backend_alloc_object(heap, bytes, references)                          \
    ((void)(references), backend_alloc(heap, bytes))
#define HEAP_ROOT(owner, variable) (void)0
#define HEAP_LASTING_ROOTS(first, count, stride_bytes) (void)&(first)
#define HEAP_STORE(owner, object, place, value)                                \
    ((void)(owner), (place) = (value))

#endif

#define HEAP_LASTING_ROOT(slot) HEAP_LASTING_ROOTS(slot, 1, 0)

/* Makes a call that may wait for another thread. Others may collect meanwhile,
 * so the call must touch no block. */
#if HEAP_PRECISE && !HEAP_ONE_THREAD
#define HEAP_BLOCKING(owner, call)                                             \
    do {                                                                       \
        backend_enter_blocking(owner);                                         \
        call;                                                                  \
        backend_leave_blocking(owner);                                         \
    } while (0)
#else
#define HEAP_BLOCKING(owner, call) ((void)(owner), (void)(call))
#endif

#endif
