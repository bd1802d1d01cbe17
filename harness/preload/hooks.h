/*
 * malloc and its kin, passed on to the allocator that comes next. The one file
 * that includes this defines the hook_ functions, which are inlined into them.
 */
#ifndef GCBENCH_PRELOAD_HOOKS_H
#define GCBENCH_PRELOAD_HOOKS_H

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "harness/preload/preload.h"

enum hook_call { HOOK_MALLOC, HOOK_CALLOC, HOOK_ALIGNED, HOOK_REALLOC };

struct hooked_block {
    enum hook_call call;
    void *block; /* NULL only for a realloc. */
    size_t bytes, alignment;
    void *old_block; /* Of a realloc. It lives on if that failed. */
    void *caller;
};

static ALWAYS_INLINE void hook_after_allocation(struct hooked_block made);
static ALWAYS_INLINE void hook_before_free(void *block);
static ALWAYS_INLINE void hook_before_realloc(void *block);

static struct {
    void *(*malloc)(size_t bytes);
    void *(*calloc)(size_t count, size_t bytes);
    void *(*realloc)(void *block, size_t bytes);
    int (*posix_memalign)(void **block, size_t alignment, size_t bytes);
    size_t (*usable_size)(void *block);
    void (*free)(void *block);
    bool is_binding, serves_new;
} next;

/* The loader of an older glibc allocates while it looks a name up. */
static _Alignas(max_align_t) char early_heap[4096];

static NOINLINE void *allocate_early(size_t bytes)
{
    static size_t used_bytes;
    size_t rounded_bytes =
        (LESSER(bytes, sizeof early_heap) / sizeof(max_align_t) + 1) *
        sizeof(max_align_t);
    if (used_bytes + rounded_bytes > sizeof early_heap)
        return NULL;
    used_bytes += rounded_bytes;
    return early_heap + used_bytes - rounded_bytes;
}

static ALWAYS_INLINE bool is_early(const void *block)
{
    return (uintptr_t)block - (uintptr_t)early_heap < sizeof early_heap;
}

/* False while the loader is busy with that. */
static NOINLINE bool bind_next(void)
{
    if (next.is_binding)
        return false;
    next.is_binding = true;
    next.calloc = (void *(*)(size_t, size_t))preload_next("calloc");
    next.realloc = (void *(*)(void *, size_t))preload_next("realloc");
    next.posix_memalign =
        (int (*)(void **, size_t, size_t))preload_next("posix_memalign");
    next.usable_size = (size_t(*)(void *))preload_next("malloc_usable_size");
    next.free = (void (*)(void *))preload_next("free");
    const char *own_file = proof_file_of((any_function)allocate_early);
    next.serves_new =
        proof_same_file(proof_file_of(proof_lookup(OPERATOR_NEW)), own_file);
    next.malloc = (void *(*)(size_t))preload_next("malloc");
    return true;
}

static ALWAYS_INLINE bool is_bound(void)
{
    return !UNLIKELY(!next.malloc) || bind_next();
}

#define CALLER __builtin_return_address(0)

static ALWAYS_INLINE void *allocate(size_t bytes, void *caller)
{
    if (!is_bound())
        return allocate_early(bytes);
    void *block = next.malloc(bytes);
    if (block)
        hook_after_allocation(
            (struct hooked_block){HOOK_MALLOC, block, bytes, .caller = caller});
    return block;
}

static NOINLINE int allocate_aligned(void **block, size_t alignment,
                                     size_t bytes, void *caller)
{
    int failure =
        is_bound() ? next.posix_memalign(block, alignment, bytes) : ENOMEM;
    if (!failure && *block)
        hook_after_allocation((struct hooked_block){
            HOOK_ALIGNED, *block, bytes, alignment, .caller = caller});
    return failure;
}

/* For the calls that take any alignment, and return the block. */
static void *allocate_aligned_loosely(size_t alignment, size_t bytes,
                                      void *caller)
{
    size_t power_of_two = sizeof(void *);
    while (power_of_two < alignment && power_of_two <= SIZE_MAX / 2)
        power_of_two *= 2;
    void *block = NULL;
    int failure = allocate_aligned(&block, power_of_two, bytes, caller);
    if (failure)
        errno = failure;
    return block;
}

static ALWAYS_INLINE void *resize(void *old_block, size_t bytes, void *caller)
{
    if (!old_block || !is_bound())
        return allocate(bytes, caller);
    if (UNLIKELY(is_early(old_block))) {
        void *block = allocate(bytes, caller);
        size_t most_bytes =
            (size_t)(early_heap + sizeof early_heap - (char *)old_block);
        return block ? memcpy(block, old_block, LESSER(bytes, most_bytes))
                     : NULL;
    }
    hook_before_realloc(old_block);
    void *block = next.realloc(old_block, bytes);
    hook_after_allocation((struct hooked_block){HOOK_REALLOC, block, bytes, 0,
                                                old_block, caller});
    return block;
}

static ALWAYS_INLINE void release(void *block)
{
    if (!block || UNLIKELY(is_early(block)) || !is_bound())
        return;
    hook_before_free(block);
    next.free(block);
}

/* Declares a replacement, and opens its definition. */
#define HOOK(type, name, symbol, ...)                                          \
    type hooked_##name(__VA_ARGS__) REPLACES(symbol);                          \
    type hooked_##name(__VA_ARGS__)

HOOK(void *, malloc, "malloc", size_t bytes)
{
    return allocate(bytes, CALLER);
}

HOOK(void *, calloc, "calloc", size_t count, size_t bytes)
{
    if (!is_bound())
        return allocate_early(count * bytes);
    void *block = next.calloc(count, bytes);
    if (block)
        hook_after_allocation((struct hooked_block){
            HOOK_CALLOC, block, count * bytes, .caller = CALLER});
    return block;
}

HOOK(void *, realloc, "realloc", void *block, size_t bytes)
{
    return resize(block, bytes, CALLER);
}

HOOK(void *, reallocarray, "reallocarray", void *block, size_t count,
     size_t bytes)
{
    if (!__builtin_mul_overflow(count, bytes, &bytes))
        return resize(block, bytes, CALLER);
    errno = ENOMEM;
    return NULL;
}

HOOK(int, posix_memalign, "posix_memalign", void **block, size_t alignment,
     size_t bytes)
{
    return allocate_aligned(block, alignment, bytes, CALLER);
}

HOOK(void *, memalign, "memalign", size_t alignment, size_t bytes)
{
    return allocate_aligned_loosely(alignment, bytes, CALLER);
}

HOOK(void *, aligned_alloc, "aligned_alloc", size_t alignment, size_t bytes)
{
    return allocate_aligned_loosely(alignment, bytes, CALLER);
}

HOOK(void *, valloc, "valloc", size_t bytes)
{
    return allocate_aligned_loosely((size_t)sysconf(_SC_PAGESIZE), bytes,
                                    CALLER);
}

/* Some allocators define these too, and would then allocate unseen. */
HOOK(char *, strndup, "strndup", const char *text, size_t most_bytes)
{
    size_t length = strnlen(text, most_bytes);
    char *copy = allocate(length + 1, CALLER);
    if (copy)
        *(char *)mempcpy(copy, text, length) = '\0';
    return copy;
}

HOOK(char *, strdup, "strdup", const char *text)
{
    size_t bytes = strlen(text) + 1;
    char *copy = allocate(bytes, CALLER);
    return copy ? memcpy(copy, text, bytes) : NULL;
}

HOOK(void, free, "free", void *block)
{
    release(block);
}

HOOK(void, free_sized, "free_sized", void *block, size_t bytes)
{
    (void)bytes;
    release(block);
}

/*
 * C++. Every form has at most three arguments, each a size or a pointer. The
 * next definition gets the call if the program has its own operator new, on
 * which the other forms depend; or if memory has run out, since only it can
 * throw.
 */
typedef void *any_new(size_t bytes, size_t second, size_t third);
typedef void any_delete(void *block, size_t second, size_t third);

#define HOOK_NEW(name, symbol, allocation)                                     \
    HOOK(void *, name, symbol, size_t bytes, size_t second, size_t third)      \
    {                                                                          \
        static any_new *fallback;                                              \
        void *block = is_bound() && next.serves_new ? (allocation) : NULL;     \
        if (!block && !fallback)                                               \
            fallback = (any_new *)preload_next(symbol);                        \
        if (!block && !fallback)                                               \
            abort();                                                           \
        return block ? block : fallback(bytes, second, third);                 \
    }

#define HOOK_DELETE(name, symbol)                                              \
    HOOK(void, name, symbol, void *block, size_t second, size_t third)         \
    {                                                                          \
        static any_delete *fallback;                                           \
        if (is_bound() && !next.serves_new && !fallback)                       \
            fallback = (any_delete *)preload_next(symbol);                     \
        if (fallback)                                                          \
            fallback(block, second, third);                                    \
        else                                                                   \
            release(block);                                                    \
    }

#define NOTHROW "RKSt9nothrow_t"
#define ALIGNED "St11align_val_t"

#define HOOK_FORMS(name, new_symbol, delete_symbol)                            \
    HOOK_NEW(name##_new, new_symbol, allocate(bytes, CALLER))                  \
    HOOK_NEW(name##_new_nothrow, new_symbol NOTHROW, allocate(bytes, CALLER))  \
    HOOK_NEW(name##_new_aligned, new_symbol ALIGNED,                           \
             allocate_aligned_loosely(second, bytes, CALLER))                  \
    HOOK_NEW(name##_new_both, new_symbol ALIGNED NOTHROW,                      \
             allocate_aligned_loosely(second, bytes, CALLER))                  \
    HOOK_DELETE(name##_delete, delete_symbol)                                  \
    HOOK_DELETE(name##_delete_sized, delete_symbol MANGLED_SIZE)               \
    HOOK_DELETE(name##_delete_aligned, delete_symbol ALIGNED)                  \
    HOOK_DELETE(name##_delete_both, delete_symbol MANGLED_SIZE ALIGNED)

HOOK_FORMS(object, OPERATOR_NEW, "_ZdlPv")
HOOK_FORMS(array, OPERATOR_NEW_ARRAY, "_ZdaPv")

#endif
