/*
 * Counts the bytes of live blocks on each page, and notes whose each page is.
 * It takes no lock. The tables must have been mapped.
 */
#ifndef GCBENCH_PRELOAD_PAGE_TABLE_H
#define GCBENCH_PRELOAD_PAGE_TABLE_H

#include "harness/preload/tables.h"

#pragma GCC visibility push(hidden)

/* Points to a flag that is set only while the process has one thread. */
extern const char *page_table_is_single_threaded;

void page_table_add_anywhere(uintptr_t start, size_t bytes);
void page_table_remove_anywhere(uintptr_t start, size_t bytes);

/* For memory that has just been mapped, or is about to be unmapped. */
void page_table_set_owner(uintptr_t start, size_t bytes, enum page_owner owner);

#pragma GCC visibility pop

/* Returns the count before. A count wraps, so that any change can be undone. */
static ALWAYS_INLINE uint16_t page_table_change(_Atomic uint16_t *count,
                                                size_t bytes)
{
    if (!*page_table_is_single_threaded)
        return atomic_fetch_add_explicit(count, (uint16_t)bytes,
                                         memory_order_relaxed);
    uint16_t before = atomic_load_explicit(count, memory_order_relaxed);
    atomic_store_explicit(count, (uint16_t)(before + bytes),
                          memory_order_relaxed);
    return before;
}

/* False if the page held less than that, so the block had not been counted. */
static ALWAYS_INLINE bool page_table_take(struct tracking_leaf *leaf,
                                          size_t page, size_t bytes)
{
    uint16_t before = page_table_change(&leaf->block_bytes[page], 0 - bytes);
    if (before == bytes)
        leaf->owners[page] = OWNER_HEAP;
    if (UNLIKELY(before < bytes))
        page_table_change(&leaf->block_bytes[page], bytes);
    return before >= bytes;
}

/* NULL unless all of it lies on one page, which has its leaf already. */
static ALWAYS_INLINE struct tracking_leaf *
page_table_leaf_of_small(uintptr_t start, size_t bytes)
{
    if (UNLIKELY(start % TRACKING_PAGE_BYTES + bytes > TRACKING_PAGE_BYTES))
        return NULL;
    return atomic_load_explicit(&TABLES->leaves[tracking_leaf_place(start)],
                                memory_order_relaxed);
}

static ALWAYS_INLINE void page_table_add(uintptr_t start, size_t bytes)
{
    struct tracking_leaf *leaf = page_table_leaf_of_small(start, bytes);
    if (UNLIKELY(!leaf))
        page_table_add_anywhere(start, bytes);
    else
        page_table_change(&leaf->block_bytes[tracking_page_in_leaf(start)],
                          bytes);
}

static ALWAYS_INLINE void page_table_remove(uintptr_t start, size_t bytes)
{
    struct tracking_leaf *leaf = page_table_leaf_of_small(start, bytes);
    if (UNLIKELY(!leaf))
        page_table_remove_anywhere(start, bytes);
    else if (UNLIKELY(
                 !page_table_take(leaf, tracking_page_in_leaf(start), bytes)))
        TABLES->head.unseen_frees++;
}

#endif
