#include "harness/inspect/page_walk.h"

#include <unistd.h>

/* Of an entry in /proc/PID/pagemap. */
enum { EXCLUSIVE_BIT = 56, SWAPPED_BIT = 62, PRESENT_BIT = 63 };

/* Static, since a board's stack may be small. */
static union {
    uint64_t entries[PAGE_WALK_STRETCH_PAGES];
    struct {
        uint16_t block_bytes[PAGE_WALK_STRETCH_PAGES];
        uint8_t owners[PAGE_WALK_STRETCH_PAGES];
        uint8_t chunk_owners[TRACKING_LEAF_PAGES / TRACKING_CHUNK_PAGES];
    };
} scratch;

void page_walk_begin(struct page_walk *walk, const struct subject *subject,
                     const struct region *region)
{
    walk->subject = subject;
    walk->region = region;
    walk->start = region->start;
    walk->count = 0;
    walk->has_failed = false;
}

static bool read_leaf(const struct page_walk *walk)
{
    const struct subject *subject = walk->subject;
    uintptr_t leaf = 0;
    for (size_t i = 0; !leaf && i < subject->head.leaf_count; i++)
        if (subject->head.leaf_list[i].place ==
            tracking_leaf_place(walk->start))
            leaf = (uintptr_t)subject->head.leaf_list[i].leaf;
    size_t first = tracking_page_in_leaf(walk->start);
    return leaf &&
           subject_read(subject, leaf + first * sizeof *scratch.block_bytes,
                        scratch.block_bytes,
                        walk->count * sizeof *scratch.block_bytes) &&
           subject_read(subject,
                        leaf + offsetof(struct tracking_leaf, owners) + first,
                        scratch.owners, walk->count) &&
           subject_read(subject,
                        leaf + offsetof(struct tracking_leaf, chunk_owners),
                        scratch.chunk_owners, sizeof scratch.chunk_owners);
}

static void read_counts(struct page_walk *walk)
{
    bool has_leaf = read_leaf(walk), has_stray_maps = false;
    subject_read(walk->subject,
                 walk->subject->tables +
                     offsetof(struct tracking_tables, has_stray_maps) +
                     tracking_leaf_place(walk->start),
                 &has_stray_maps, sizeof has_stray_maps);
    uint8_t otherwise = has_stray_maps ? OWNER_PROGRAM : OWNER_UNKNOWN;
    size_t first = tracking_page_in_leaf(walk->start);
    for (size_t i = 0; i < walk->count; i++) {
        uint16_t bytes = has_leaf ? scratch.block_bytes[i] : 0;
        uint8_t owner =
            !has_leaf ? OWNER_UNSET
            : scratch.owners[i]
                ? scratch.owners[i]
                : scratch.chunk_owners[(first + i) / TRACKING_CHUNK_PAGES];
        walk->pages[i] =
            (struct page){.block_bytes = LESSER(bytes, TRACKING_PAGE_BYTES),
                          .owner = bytes > 0 ? OWNER_HEAP
                                   : owner   ? owner
                                             : otherwise,
                          .is_overfull = bytes > TRACKING_PAGE_BYTES};
    }
}

static void read_residence(struct page_walk *walk)
{
    size_t page_bytes = (size_t)sysconf(_SC_PAGESIZE),
           ratio = page_bytes / TRACKING_PAGE_BYTES;
    size_t bytes = walk->count / ratio * sizeof *scratch.entries;
    off_t offset = (off_t)(walk->start / page_bytes * sizeof *scratch.entries);
    if (pread(walk->subject->pagemap_fd, scratch.entries, bytes, offset) !=
        (ssize_t)bytes) {
        walk->has_failed = true;
        return;
    }
    const uint64_t *entry = scratch.entries;
    for (struct page *first = walk->pages;
         first < END_OF(walk->pages, walk->count); first += ratio, entry++) {
        bool is_in_use = false, is_heap = false;
        for (const struct page *page = first; page < first + ratio; page++) {
            is_in_use |= page->block_bytes > 0;
            is_heap |= page->owner == OWNER_HEAP;
        }
        for (struct page *page = first; page < first + ratio; page++) {
            page->is_resident = *entry >> PRESENT_BIT & 1;
            page->is_swapped = *entry >> SWAPPED_BIT & 1;
            page->is_exclusive = *entry >> EXCLUSIVE_BIT & 1;
            page->is_in_use = is_in_use;
            page->owner = is_heap ? OWNER_HEAP : page->owner;
        }
    }
}

static void mark_trackers(struct page_walk *walk, uintptr_t start, size_t bytes)
{
    uintptr_t end =
        LESSER(start + bytes, walk->start + walk->count * TRACKING_PAGE_BYTES);
    for (uintptr_t at = GREATER(start, walk->start); start && at < end;
         at += TRACKING_PAGE_BYTES)
        walk->pages[(at - walk->start) / TRACKING_PAGE_BYTES].is_trackers =
            true;
}

bool page_walk_next(struct page_walk *walk)
{
    const size_t stretch_bytes =
        (size_t)PAGE_WALK_STRETCH_PAGES * TRACKING_PAGE_BYTES;
    walk->start += walk->count * TRACKING_PAGE_BYTES;
    walk->count = LESSER(walk->region->end - walk->start,
                         stretch_bytes - walk->start % stretch_bytes) /
                  TRACKING_PAGE_BYTES;
    if (walk->count == 0)
        return false;
    read_counts(walk);
    if (walk->region->rss_bytes + walk->region->swap_bytes > 0)
        read_residence(walk);
    const struct tracking_head *head = &walk->subject->head;
    mark_trackers(walk, walk->subject->tables, sizeof(struct tracking_tables));
    for (size_t i = 0; i < head->leaf_count; i++)
        mark_trackers(walk, (uintptr_t)head->leaf_list[i].leaf,
                      sizeof(struct tracking_leaf));
    return true;
}
