/*
 * malloc and its kin, passed on to the allocator that comes next. The one file
 * that includes this defines the hook_ functions, which are inlined into them.
 */
#ifndef GCBENCH_PRELOAD_HOOKS_H
#define GCBENCH_PRELOAD_HOOKS_H

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "harness/preload/allocating.h"
#include "harness/preload/entry.h"
#include "harness/preload/find_object.h"

enum hook_call { HOOK_MALLOC, HOOK_CALLOC, HOOK_ALIGNED, HOOK_REALLOC };

struct hooked_block {
    enum hook_call call;
    void *block; /* NULL only for a realloc. */
    size_t bytes, alignment;
    void *old_block; /* Of a realloc. It lives on if that failed. */
    void *caller;
    size_t note; /* What hook_before_realloc returned. */
};

/* Before the first of the others. It must not allocate. */
static void hook_start(void);

static ALWAYS_INLINE void hook_after_allocation(struct hooked_block made);
static ALWAYS_INLINE void hook_before_free(void *block);
static ALWAYS_INLINE size_t hook_before_realloc(void *block);

static struct {
    void *(*malloc)(size_t bytes);
    void *(*calloc)(size_t count, size_t bytes);
    void *(*realloc)(void *block, size_t bytes);
    int (*posix_memalign)(void **block, size_t alignment, size_t bytes);
    size_t (*usable_size)(void *block);
    void (*free)(void *block);
    const char *files[2];
    bool is_binding;
} next;

THREAD_OWN bool hooks_are_in_allocator;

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

NOINLINE bool hooks_bind(void)
{
    if (next.is_binding)
        return next.malloc != NULL;
    next.is_binding = true;
    int saved_errno = errno;
    next.calloc = (void *(*)(size_t, size_t))preload_next("calloc");
    next.realloc = (void *(*)(void *, size_t))preload_next("realloc");
    next.posix_memalign =
        (int (*)(void **, size_t, size_t))preload_next("posix_memalign");
    next.usable_size = (size_t(*)(void *))preload_next("malloc_usable_size");
    next.free = (void (*)(void *))preload_next("free");
    next.files[0] = find_object_name(dlsym(RTLD_NEXT, "malloc"));
    next.files[1] = find_object_name(dlsym(RTLD_NEXT, "malloc_usable_size"));
    entries_bind();
    if (entries_bind_exported)
        entries_bind_exported();
    hook_start();
    next.malloc = (void *(*)(size_t))preload_next("malloc");
    errno = saved_errno;
    return true;
}

bool hooks_is_allocators(const void *code)
{
    const char *file = find_object_name(code);
    return file && (file == next.files[0] || file == next.files[1]);
}

static ALWAYS_INLINE bool is_bound(void)
{
    return !UNLIKELY(!next.malloc) || hooks_bind();
}

/* False for a call that the allocator makes itself, which is not noted. */
static ALWAYS_INLINE bool enter(void)
{
    if (UNLIKELY(hooks_are_in_allocator))
        return false;
    hooks_are_in_allocator = true;
    return true;
}

static ALWAYS_INLINE void *leave(struct hooked_block made)
{
    if (made.block || made.call == HOOK_REALLOC)
        hook_after_allocation(made);
    hooks_are_in_allocator = false;
    return made.block;
}

static ALWAYS_INLINE void *allocate(size_t bytes, void *caller)
{
    if (!is_bound())
        return allocate_early(bytes);
    if (!enter())
        return next.malloc(bytes);
    return leave((struct hooked_block){HOOK_MALLOC, next.malloc(bytes), bytes,
                                       .caller = caller});
}

void *hooks_allocate(size_t bytes, size_t alignment, void *caller)
{
    if (alignment == 0 || !is_bound())
        return allocate(bytes, caller);
    void *block = NULL;
    bool is_noted = enter();
    next.posix_memalign(&block, GREATER(alignment, sizeof(void *)), bytes);
    return is_noted ? leave((struct hooked_block){HOOK_ALIGNED, block, bytes,
                                                  alignment, .caller = caller})
                    : block;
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
    if (!enter())
        return next.realloc(old_block, bytes);
    size_t note = hook_before_realloc(old_block);
    return leave((struct hooked_block){HOOK_REALLOC,
                                       next.realloc(old_block, bytes), bytes, 0,
                                       old_block, caller, note});
}

static ALWAYS_INLINE void release(void *block)
{
    if (!block || UNLIKELY(is_early(block)) || !is_bound())
        return;
    if (!enter()) {
        next.free(block);
        return;
    }
    hook_before_free(block);
    next.free(block);
    hooks_are_in_allocator = false;
}

void hooks_release(void *block)
{
    release(block);
}

void hooks_note_release(void *block)
{
    if (enter()) {
        hook_before_free(block);
        hooks_are_in_allocator = false;
    }
}

static uintptr_t call_next(const struct entry *entry, const uintptr_t *with)
{
    return ((entry_function *)entry->next)(with[0], with[1], with[2], with[3],
                                           with[4], with[5]);
}

/* Completes `made` from what the entry returned. */
static void read_result(struct hooked_block *made, enum entry_kind kind,
                        uintptr_t result, const uintptr_t *with)
{
    made->block = (void *)result;
    if (kind == ENTRY_FREES) {
        made->block = NULL;
    } else if (kind == ENTRY_ALLOCATES_INTO) {
        made->block = (int)result == 0 ? *(void **)with[0] : NULL;
    } else if (kind == ENTRY_COPIES_TEXT && result) {
        made->bytes = strlen(made->block) + 1;
    } else if (kind == ENTRY_RESIZES_IN_PLACE) {
        made->block = made->old_block;
        made->bytes = result;
    } else if (kind == ENTRY_RESIZES_OR_FREES && !result) {
        made->bytes = 0;
    }
}

uintptr_t hooks_call_entry(struct entry *entry, const uintptr_t *arguments,
                           void *caller)
{
    if (!entry->next || !is_bound())
        return 0;
    if (UNLIKELY(!entry->is_known)) {
        entry->is_allocators = hooks_is_allocators(
            (union symbol){.function = entry->next}.address);
        entry->is_known = true;
    }
    if (!entry->is_allocators || !enter())
        return call_next(entry, arguments);

    struct hooked_block made = {
        .call = entry->alignment              ? HOOK_ALIGNED
                : entry->kind == ENTRY_ZEROES ? HOOK_CALLOC
                                              : HOOK_MALLOC,
        .bytes = entry->bytes ? arguments[entry->bytes - 1] : 0,
        .alignment = entry->alignment ? arguments[entry->alignment - 1] : 0,
        .old_block = entry->block ? (void *)arguments[entry->block - 1] : NULL,
        .caller = caller};
    if (entry->count &&
        __builtin_mul_overflow(made.bytes, arguments[entry->count - 1],
                               &made.bytes))
        made.bytes = SIZE_MAX;
    if (made.old_block && entry->kind == ENTRY_FREES) {
        hook_before_free(made.old_block);
    } else if (made.old_block) {
        made.call = HOOK_REALLOC;
        made.note = hook_before_realloc(made.old_block);
    }
    uintptr_t result = call_next(entry, arguments);
    read_result(&made, entry->kind, result, arguments);
    leave(made);
    return result;
}

HOOK(void *, malloc, "malloc", size_t bytes)
{
    return allocate(bytes, CALLER);
}

HOOK(void *, calloc, "calloc", size_t count, size_t bytes)
{
    if (!is_bound())
        return allocate_early(count * bytes);
    if (!enter())
        return next.calloc(count, bytes);
    return leave((struct hooked_block){HOOK_CALLOC, next.calloc(count, bytes),
                                       count * bytes, .caller = CALLER});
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

ENTRY(posix_memalign, ENTRY_ALLOCATES_INTO, .alignment = 2, .bytes = 3)
ENTRY(memalign, ENTRY_ALLOCATES, .alignment = 1, .bytes = 2)
ENTRY(aligned_alloc, ENTRY_ALLOCATES, .alignment = 1, .bytes = 2)
ENTRY(valloc, ENTRY_ALLOCATES, .bytes = 1)
ENTRY(pvalloc, ENTRY_ALLOCATES, .bytes = 1)
ENTRY(__libc_malloc, ENTRY_ALLOCATES, .bytes = 1)
ENTRY(__libc_calloc, ENTRY_ZEROES, .count = 1, .bytes = 2)
ENTRY(__libc_realloc, ENTRY_RESIZES, .block = 1, .bytes = 2)
ENTRY(__libc_memalign, ENTRY_ALLOCATES, .alignment = 1, .bytes = 2)
ENTRY(__libc_valloc, ENTRY_ALLOCATES, .bytes = 1)
ENTRY(__libc_pvalloc, ENTRY_ALLOCATES, .bytes = 1)
ENTRY(__libc_free, ENTRY_FREES, .block = 1)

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

HOOK(void, free_aligned_sized, "free_aligned_sized", void *block,
     size_t alignment, size_t bytes)
{
    (void)alignment;
    (void)bytes;
    release(block);
}

#endif
