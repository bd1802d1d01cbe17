/* Walks a region's pages, with what the kernel and the tracker each know of
 * them. These are the tracker's pages of 4 KiB, whatever the size of the
 * kernel's. */
#ifndef GCBENCH_INSPECT_PAGE_WALK_H
#define GCBENCH_INSPECT_PAGE_WALK_H

#include "harness/inspect/subject.h"

struct page {
    uint16_t block_bytes; /* At most a page's worth. */
    uint8_t owner;        /* enum page_owner, and never OWNER_UNSET. */
    bool is_overfull : 1; /* More was counted on it than it can hold. */
    bool is_resident : 1, is_swapped : 1;
    bool is_exclusive : 1; /* To this process. */
    bool is_trackers : 1;
    bool
        is_in_use : 1; /* The kernel's page that it is part of holds a block. */
};

/* A stretch starts on a chunk's boundary, unless it starts its region. */
enum { PAGE_WALK_STRETCH_PAGES = 16 * TRACKING_CHUNK_PAGES };

struct page_walk {
    const struct subject *subject;
    const struct region *region;
    uintptr_t start; /* Of the present stretch. */
    size_t count;
    struct page pages[PAGE_WALK_STRETCH_PAGES];
    bool has_failed; /* Residence could not be read. */
};

void page_walk_begin(struct page_walk *walk, const struct subject *subject,
                     const struct region *region);

/* Reads the next stretch; false after the last. */
bool page_walk_next(struct page_walk *walk);

#endif
