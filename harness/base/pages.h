/* Memory straight from the kernel, for a worker's own bookkeeping, which
 * must stay out of the heap under test. No collector scans it. */
#ifndef GCBENCH_BASE_PAGES_H
#define GCBENCH_BASE_PAGES_H

#include <sys/mman.h>

#include "harness/base/record.h"

static inline void *pages_map_with(size_t bytes, int flags)
{
    void *pages = mmap(NULL, bytes, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | flags, -1, 0);
    if (pages == MAP_FAILED)
        record_fail("oom", "the kernel refused to map %zu bytes", bytes);
    return pages;
}

/* Zeroed, and resident only once touched. Failure ends the fork as "oom". */
static inline void *pages_map(size_t bytes)
{
    return pages_map_with(bytes, 0);
}

/* The same, but resident at once. */
static inline void *pages_map_resident(size_t bytes)
{
    return pages_map_with(bytes, MAP_POPULATE);
}

static inline void pages_unmap(void *pages, size_t bytes)
{
    munmap(pages, bytes);
}

#endif
