#include "harness/inspect/pointers.h"

#include <stdlib.h>

#include "harness/base/memory.h"
#include "harness/inspect/page_walk.h"

enum { FILTER_BITS = 1 << 21, FILTER_GRAIN_BYTES = 256, PAGES_AT_ONCE = 64 };

/* Runtimes keep tags in the bits above an address. */
#define ADDRESS_MASK ((uintptr_t)(UINT64_MAX >> 16))

/* A pointer from one sample into another. */
struct link {
    struct subject_sample *from, *to;
};

struct scan {
    struct subject *subject;
    struct page_walk walk;
    uintptr_t words[PAGES_AT_ONCE * (TRACKING_PAGE_BYTES / sizeof(uintptr_t))];
    uint64_t filter[FILTER_BITS / 64]; /* Of the addresses in lost samples. */
    uintptr_t lowest, span_bytes;
    struct link *links;
    size_t link_count;
    bool has_failed;
};

static size_t filter_bit(uintptr_t address)
{
    return address / FILTER_GRAIN_BYTES % FILTER_BITS;
}

/* False if no sample is left to look for. */
static bool aim(struct scan *scan)
{
    scan->lowest = scan->span_bytes = 0;
    for (size_t i = 0; i < scan->subject->sample_count; i++) {
        const struct subject_sample *sample = &scan->subject->samples[i];
        if (sample->lost != MAYBE_YES)
            continue;
        scan->lowest = scan->lowest ? scan->lowest : sample->start;
        scan->span_bytes = sample->end - scan->lowest;
        size_t grains =
            LESSER((sample->end - sample->start) / FILTER_GRAIN_BYTES + 2,
                   FILTER_BITS);
        for (size_t grain = 0; grain < grains; grain++) {
            size_t bit = filter_bit(sample->start + grain * FILTER_GRAIN_BYTES);
            scan->filter[bit / 64] |= UINT64_C(1) << bit % 64;
        }
    }
    return scan->lowest != 0;
}

/* By the bytes requested, since glibc's own pointers reach into the rest. */
static int compare_with_sample(const void *address, const void *item)
{
    const struct subject_sample *sample = item;
    uintptr_t at = *(const uintptr_t *)address;
    return at < sample->start
               ? -1
               : at >= LESSER(sample->start + sample->taken.bytes, sample->end);
}

static struct subject_sample *lost_sample_at(const struct subject *subject,
                                             uintptr_t address)
{
    struct subject_sample *sample =
        bsearch(&address, subject->samples, subject->sample_count,
                sizeof *sample, compare_with_sample);
    return sample && sample->lost == MAYBE_YES ? sample : NULL;
}

static void scan_words(struct scan *scan, uintptr_t start, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        uintptr_t target = scan->words[i] & ADDRESS_MASK;
        size_t bit = filter_bit(target);
        if (target - scan->lowest >= scan->span_bytes ||
            !(scan->filter[bit / 64] >> bit % 64 & 1))
            continue;
        struct subject_sample *to = lost_sample_at(scan->subject, target);
        if (!to)
            continue;
        struct link link = {
            lost_sample_at(scan->subject, start + i * sizeof target), to};
        const struct link *last =
            scan->link_count > 0 ? &scan->links[scan->link_count - 1] : NULL;
        if (!link.from)
            to->lost = MAYBE_NO;
        else if (link.from != to &&
                 (!last || last->from != link.from || last->to != to))
            *APPEND(scan->links, scan->link_count) = link;
    }
}

/* What is in freed memory, or in the allocator's own tables, holds nothing. */
static bool may_hold_pointers(struct page page)
{
    bool is_allocators =
        page.block_bytes == 0 &&
        (page.owner == OWNER_HEAP || page.owner == OWNER_ALLOCATOR);
    return (page.is_resident || page.is_swapped) && !page.is_trackers &&
           !is_allocators;
}

static void scan_stretch(struct scan *scan)
{
    const struct page_walk *walk = &scan->walk;
    /* A library's static data may lie where a block once did. */
    bool is_file = region_is_file(walk->region);
    for (size_t first = 0, count; first < walk->count;
         first += GREATER(count, 1)) {
        for (count = 0; count < PAGES_AT_ONCE && first + count < walk->count;
             count++) {
            struct page page = walk->pages[first + count];
            page.owner = is_file ? OWNER_UNKNOWN : page.owner;
            if (!may_hold_pointers(page))
                break;
        }
        uintptr_t start = walk->start + first * TRACKING_PAGE_BYTES;
        size_t bytes = count * TRACKING_PAGE_BYTES;
        if (count > 0 && subject_read(scan->subject, start, scan->words, bytes))
            scan_words(scan, start, bytes / sizeof *scan->words);
    }
}

static int compare_sources(const void *left, const void *right)
{
    return ORDER(((const struct link *)left)->from,
                 ((const struct link *)right)->from);
}

/* Passes "held" on along the links. */
static void follow_links(struct scan *scan)
{
    if (scan->link_count == 0)
        return;
    qsort(scan->links, scan->link_count, sizeof *scan->links, compare_sources);
    size_t *pending = NULL, pending_count = 0;
    for (size_t i = 0; i < scan->link_count; i++)
        if (scan->links[i].from->lost == MAYBE_NO)
            *APPEND(pending, pending_count) = i;
    for (size_t done = 0; done < pending_count; done++) {
        struct link key = {scan->links[pending[done]].to};
        if (key.from->lost == MAYBE_NO)
            continue;
        key.from->lost = MAYBE_NO;
        const struct link *at = bsearch(&key, scan->links, scan->link_count,
                                        sizeof key, compare_sources);
        while (at && at > scan->links && at[-1].from == key.from)
            at--;
        for (;
             at && at < scan->links + scan->link_count && at->from == key.from;
             at++)
            *APPEND(pending, pending_count) = (size_t)(at - scan->links);
    }
    free(pending);
}

/* The regions are `now`'s, which are fresher than the subject's own. */
static void scan_regions(struct scan *scan, const struct subject *now)
{
    for (size_t i = 0; i < now->regions.count; i++) {
        const struct region *region = &now->regions.items[i];
        bool is_on_disk = region_is_file(region) &&
                          region->anonymous_bytes + region->swap_bytes == 0;
        if (is_on_disk || region->rss_bytes + region->swap_bytes == 0 ||
            subject_is_helper(region))
            continue;
        page_walk_begin(&scan->walk, now, region);
        while (page_walk_next(&scan->walk))
            scan_stretch(scan);
        scan->has_failed |= scan->walk.has_failed;
    }
    follow_links(scan);
}

/* A block that was freed during the scan is not lost. */
static void forget_freed(struct subject *subject, const struct subject *now)
{
    for (size_t i = 0; i < subject->sample_count; i++) {
        struct subject_sample *sample = &subject->samples[i];
        const struct subject_sample *still =
            now && now->sample_count > 0
                ? bsearch(&sample->start, now->samples, now->sample_count,
                          sizeof *still, compare_with_sample)
                : NULL;
        if (sample->lost == MAYBE_YES &&
            (!still || still->taken.born_ns != sample->taken.born_ns))
            sample->lost = MAYBE_UNKNOWN;
    }
}

void pointers_find_lost(struct subject *subject)
{
    for (size_t i = 0; i < subject->sample_count; i++) {
        enum sample_kind kind = subject->samples[i].taken.kind;
        subject->samples[i].lost = kind == SAMPLE_BLOCK       ? MAYBE_YES
                                   : kind == SAMPLE_COLLECTED ? MAYBE_NO
                                                              : MAYBE_UNKNOWN;
    }
    struct scan *scan = memory_new(1, sizeof *scan);
    struct subject *now = memory_new(1, sizeof *now);
    scan->subject = subject;
    /* Twice, since the program may move a pointer past one scan. */
    enum { SCANS = 2 };
    for (int done = 0; done <= SCANS && aim(scan); done++) {
        bool is_there =
            subject_open(now, subject->pid) == SIGHT_CLEAR && !scan->has_failed;
        forget_freed(subject, is_there ? now : NULL);
        if (is_there && done < SCANS)
            scan_regions(scan, now);
        subject_close(now);
    }
    free(scan->links);
    free(scan);
    free(now);
}
