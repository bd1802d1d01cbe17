#include "harness/inspect/tally.h"

#include <math.h>
#include <stdlib.h>

#include "harness/base/memory.h"
#include "harness/base/text.h"
#include "harness/inspect/page_walk.h"

/* Of one region. Pages that are not exclusive are shared with another process,
 * or are the kernel's one page of zeros, which is in no RSS. */
struct count {
    int64_t bytes[2][TALLY_KINDS]; /* By whether they are exclusive. */
    int64_t all_bytes[2];
};

struct counter {
    struct subject *subject;
    struct tally tally;
    struct page_walk walk;
    size_t next_sample;
    int64_t listed_bytes, found_bytes; /* Resident, by smaps and by the walk. */
};

/* What a region is, where the tracker knows nothing of a page. */
static enum tally_kind kind_of_region(const struct regions *regions,
                                      const struct region *region)
{
    if (text_starts_with(region->name, "[stack"))
        return TALLY_STACKS;
    if (region->is_shared)
        return TALLY_OWN_MAPS;
    const struct region *before = region > regions->items ? region - 1 : NULL;
    bool is_zeroed_data = before && !*region->name &&
                          before->end == region->start && before->is_writable &&
                          region_is_file(before);
    return is_zeroed_data ? TALLY_DATA : TALLY_UNSEEN;
}

static enum tally_kind kind_of_page(struct page page, enum tally_kind regions,
                                    bool is_in_huge_heap_page)
{
    static const enum tally_kind kinds[] = {[OWNER_HEAP] = TALLY_IDLE,
                                            [OWNER_ALLOCATOR] = TALLY_TABLES,
                                            [OWNER_COLLECTOR] = TALLY_COLLECTOR,
                                            [OWNER_PROGRAM] = TALLY_OWN_MAPS,
                                            [OWNER_STACK] = TALLY_STACKS};
    if (page.is_trackers)
        return TALLY_TRACKER;
    if (page.is_in_use)
        return TALLY_HOLES;
    if (is_in_huge_heap_page && page.owner <= OWNER_ALLOCATOR)
        return TALLY_IDLE;
    return page.owner == OWNER_UNKNOWN || page.owner >= COUNT_OF(kinds)
               ? regions
               : kinds[page.owner];
}

/* One block makes a whole huge page resident. */
static bool is_huge_heap_page(const struct page_walk *walk, size_t first)
{
    if (walk->region->huge_bytes == 0 ||
        first + TRACKING_CHUNK_PAGES > walk->count)
        return false;
    bool is_heap = false;
    for (const struct page *page = walk->pages + first;
         page < walk->pages + first + TRACKING_CHUNK_PAGES; page++) {
        if (!page->is_resident)
            return false;
        is_heap |= page->owner == OWNER_HEAP;
    }
    return is_heap;
}

static double overlap_bytes(uintptr_t start, uintptr_t end, uintptr_t page)
{
    start = GREATER(start, page);
    end = LESSER(end, page + TRACKING_PAGE_BYTES);
    return start < end ? (double)(end - start) : 0;
}

static void credit_samples(struct counter *counter, uintptr_t page,
                           enum tally_kind kind, double block_bytes)
{
    static const enum tally_kind homes[] = {[SAMPLE_BLOCK] = TALLY_HOLES,
                                            [SAMPLE_COLLECTED] =
                                                TALLY_COLLECTOR,
                                            [SAMPLE_MAP] = TALLY_OWN_MAPS,
                                            [SAMPLE_STACK] = TALLY_STACKS};
    struct subject *subject = counter->subject;
    while (counter->next_sample < subject->sample_count &&
           subject->samples[counter->next_sample].end <= page)
        counter->next_sample++;
    for (size_t i = counter->next_sample;
         i < subject->sample_count &&
         subject->samples[i].start < page + TRACKING_PAGE_BYTES;
         i++) {
        struct subject_sample *sample = &subject->samples[i];
        if (sample->taken.kind >= COUNT_OF(homes) ||
            homes[sample->taken.kind] != kind)
            continue;
        uintptr_t requested_end =
            LESSER(sample->start + sample->taken.bytes, sample->end);
        sample->resident_bytes +=
            overlap_bytes(sample->start, requested_end, page);
        sample->resident_rounding_bytes +=
            overlap_bytes(requested_end, sample->end, page);
        if (kind == TALLY_HOLES && block_bytes > 0)
            sample->pinned_bytes +=
                ((double)TRACKING_PAGE_BYTES - block_bytes) *
                overlap_bytes(sample->start, sample->end, page) / block_bytes;
    }
}

static void count_stretch(struct counter *counter, struct count *count,
                          enum tally_kind regions)
{
    const struct page_walk *walk = &counter->walk;
    bool is_huge = false;
    for (size_t i = 0; i < walk->count; i++) {
        struct page page = walk->pages[i];
        uintptr_t address = walk->start + i * TRACKING_PAGE_BYTES;
        if (address % TRACKING_CHUNK_BYTES == 0)
            is_huge = is_huge_heap_page(walk, i);
        counter->tally.held_bytes += page.block_bytes;
        counter->tally.has_overfull_page |= page.is_overfull;
        if (!page.is_resident)
            continue;
        enum tally_kind kind = kind_of_page(page, regions, is_huge);
        count->all_bytes[page.is_exclusive] += TRACKING_PAGE_BYTES;
        count->bytes[page.is_exclusive][TALLY_BLOCKS] += page.block_bytes;
        count->bytes[page.is_exclusive][kind] +=
            TRACKING_PAGE_BYTES - page.block_bytes;
        credit_samples(counter, address, kind, page.block_bytes);
    }
}

/* The part of `bytes` of the pages that are not exclusive, which are
 * `of_bytes`. */
static double share_of(int64_t bytes, int64_t of_bytes)
{
    return bytes <= 0          ? 0
           : bytes >= of_bytes ? 1
                               : (double)bytes / (double)of_bytes;
}

static void walk_region(struct counter *counter, const struct region *region)
{
    struct tally *tally = &counter->tally;
    struct count count = {0};
    enum tally_kind regions =
        kind_of_region(&counter->subject->regions, region);
    page_walk_begin(&counter->walk, counter->subject, region);
    while (page_walk_next(&counter->walk))
        count_stretch(counter, &count, regions);
    tally->has_residence &= !counter->walk.has_failed;
    counter->listed_bytes += region->rss_bytes;
    counter->found_bytes += count.all_bytes[false] + count.all_bytes[true];

    double own_share =
               share_of(region->proportional_bytes - count.all_bytes[true],
                        count.all_bytes[false]),
           real_share = share_of(region->rss_bytes - count.all_bytes[true],
                                 count.all_bytes[false]);
    for (size_t kind = 0; kind < TALLY_KINDS; kind++) {
        double exclusive_bytes = (double)count.bytes[true][kind],
               other_bytes = (double)count.bytes[false][kind];
        tally->exclusive_bytes[kind] += exclusive_bytes;
        tally->shared_bytes[kind] += real_share * other_bytes;
        tally->share_bytes[kind] += own_share * other_bytes;
        if (kind == TALLY_OWN_MAPS || kind == TALLY_STACKS)
            tally->mapped_bytes +=
                llround(exclusive_bytes + real_share * other_bytes);
    }
}

static void count_region(struct counter *counter, const struct region *region)
{
    struct tally *tally = &counter->tally;
    tally->lazy_free_bytes += region->lazy_free_bytes;
    tally->huge_bytes += region->huge_bytes;
    tally->swap_bytes += region->swap_bytes;
    if (subject_is_helper(region)) {
        tally->exclusive_bytes[TALLY_TRACKER] += (double)region->rss_bytes;
    } else if (region_is_file(region)) {
        tally->exclusive_bytes[TALLY_DATA] +=
            (double)LESSER(region->anonymous_bytes, region->proportional_bytes);
        tally->files_bytes += region->rss_bytes - region->anonymous_bytes;
    } else if (region->is_writable || region->rss_bytes > 0) {
        walk_region(counter, region);
    }
}

struct tally tally_of(struct subject *subject)
{
    struct counter *counter = memory_new(1, sizeof *counter);
    counter->subject = subject;
    counter->tally.has_residence = true;
    for (size_t i = 0; i < subject->regions.count; i++)
        count_region(counter, &subject->regions.items[i]);
    struct tally tally = counter->tally;
    /* Some sandboxes have a pagemap in which nothing is ever resident. */
    tally.has_residence &=
        counter->found_bytes > 0 || counter->listed_bytes == 0;
    free(counter);
    return tally;
}
