/* mimalloc's own ways to allocate and free. */
#include "harness/preload/entry.h"

/* Most come in two forms, of which one takes a heap first. */
#define LATER(position) ((position) ? (position) + 1 : 0)
#define BOTH(name, kind, block, count, bytes)                                  \
    ENTRY(mi_##name, kind, block, count, bytes)                                \
    ENTRY(mi_heap_##name, kind, LATER(block), LATER(count), LATER(bytes))

/* And many in two more, of which the alignment follows the size. */
#define ALIGNED(name, kind, block, count, bytes)                               \
    ENTRY(mi_##name, kind, block, count, bytes, (bytes) + 1)                   \
    ENTRY(mi_heap_##name, kind, LATER(block), LATER(count), (bytes) + 1,       \
          (bytes) + 2)
#define ALL(name, ...)                                                         \
    BOTH(name, __VA_ARGS__)                                                    \
    ALIGNED(name##_aligned, __VA_ARGS__)                                       \
    ALIGNED(name##_aligned_at, __VA_ARGS__)

ALL(malloc, ENTRY_ALLOCATES, 0, 0, 1)
ALL(zalloc, ENTRY_ZEROES, 0, 0, 1)
ALL(calloc, ENTRY_ZEROES, 0, 1, 2)
ALL(realloc, ENTRY_RESIZES, 1, 0, 2)
ALL(rezalloc, ENTRY_RESIZES, 1, 0, 2)
ALL(recalloc, ENTRY_RESIZES, 1, 2, 3)
BOTH(malloc_small, ENTRY_ALLOCATES, 0, 0, 1)
BOTH(mallocn, ENTRY_ALLOCATES, 0, 1, 2)
BOTH(reallocn, ENTRY_RESIZES, 1, 2, 3)
BOTH(reallocf, ENTRY_RESIZES_OR_FREES, 1, 0, 2)
BOTH(strdup, ENTRY_COPIES_TEXT, 0, 0, 0)
BOTH(strndup, ENTRY_COPIES_TEXT, 0, 0, 0)

ENTRY(mi_zalloc_small, ENTRY_ZEROES, .bytes = 1)
ENTRY(mi_valloc, ENTRY_ALLOCATES, .bytes = 1)
ENTRY(mi_pvalloc, ENTRY_ALLOCATES, .bytes = 1)
ENTRY(mi_mbsdup, ENTRY_COPIES_TEXT)
ENTRY(mi_memalign, ENTRY_ALLOCATES, .alignment = 1, .bytes = 2)
ENTRY(mi_aligned_alloc, ENTRY_ALLOCATES, .alignment = 1, .bytes = 2)
ENTRY(mi_posix_memalign, ENTRY_ALLOCATES_INTO, .alignment = 2, .bytes = 3)
ENTRY(mi_reallocarray, ENTRY_RESIZES, .block = 1, .count = 2, .bytes = 3)
ENTRY(mi_aligned_recalloc, ENTRY_RESIZES, .block = 1, .count = 2, .bytes = 3)
ENTRY(mi_aligned_offset_recalloc, ENTRY_RESIZES, .block = 1, .count = 2,
      .bytes = 3)
ENTRY(mi_new_nothrow, ENTRY_ALLOCATES, .bytes = 1)
ENTRY(mi_new_aligned_nothrow, ENTRY_ALLOCATES, .bytes = 1, .alignment = 2)
THROWING_ENTRY(mi_new, mi_malloc)
THROWING_ENTRY(mi_new_n, mi_mallocn)
THROWING_ENTRY(mi_new_aligned, mi_malloc_aligned)
THROWING_ENTRY(mi_new_realloc, mi_realloc)
THROWING_ENTRY(mi_new_reallocn, mi_reallocn)
THROWING_ENTRY(mi_heap_alloc_new, mi_heap_malloc)
THROWING_ENTRY(mi_heap_alloc_new_n, mi_heap_mallocn)
ENTRY(mi_free, ENTRY_FREES, .block = 1)
ENTRY(mi_free_size, ENTRY_FREES, .block = 1)
ENTRY(mi_free_aligned, ENTRY_FREES, .block = 1)
ENTRY(mi_free_size_aligned, ENTRY_FREES, .block = 1)
ENTRY(reallocf, ENTRY_RESIZES_OR_FREES, .block = 1, .bytes = 2)
ENTRY(vfree, ENTRY_FREES, .block = 1)
ENTRY(__posix_memalign, ENTRY_ALLOCATES_INTO, .alignment = 2, .bytes = 3)
ENTRY(cfree, ENTRY_FREES, .block = 1)
ENTRY(__libc_cfree, ENTRY_FREES, .block = 1)

typedef bool block_visitor(const void *heap, const void *area, void *block,
                           size_t bytes, void *context);

static bool note_release(const void *heap, const void *area, void *block,
                         size_t bytes, void *context)
{
    (void)heap;
    (void)area;
    (void)bytes;
    (void)context;
    if (block)
        hooks_note_release(block);
    return true;
}

/* It frees all of a heap's blocks at once. */
HOOK(void, mi_heap_destroy, "mi_heap_destroy", void *heap)
{
    ((bool (*)(void *, bool, block_visitor *, void *))entry_next(
        "mi_heap_visit_blocks"))(heap, true, note_release, NULL);
    ((void (*)(void *))entry_next("mi_heap_destroy"))(heap);
}

EXPORT_ENTRIES
