/* The mappings of a process, as the kernel lists them in smaps. */
#ifndef GCBENCH_INSPECT_REGIONS_H
#define GCBENCH_INSPECT_REGIONS_H

#include <stdio.h>

#include "harness/base/common.h"

struct region {
    uintptr_t start, end;
    char *name; /* A path, "[stack]" or the like, or "". */
    bool is_writable, is_shared;

    /* Both with reserved huge pages, which the kernel lists apart. */
    int64_t rss_bytes, proportional_bytes;
    int64_t anonymous_bytes, huge_bytes, lazy_free_bytes, swap_bytes;
};

/* In rising order of addresses. */
struct regions {
    struct region *items;
    size_t count;
};

struct regions regions_parse(FILE *smaps);
void regions_release(struct regions *regions);

/* NULL if none holds it. */
const struct region *regions_find(const struct regions *regions,
                                  uintptr_t address);

/* Whether a file on a disk stands behind it. Shared memory has a name too. */
bool region_is_file(const struct region *region);

#endif
