#include "harness/inspect/regions.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "harness/base/memory.h"
#include "harness/base/sysfile.h"
#include "harness/base/text.h"

/* START-END rwxp OFFSET DEVICE INODE NAME */
static struct region parse_heading(char *line)
{
    struct region region = {.start = (uintptr_t)strtoull(line, &line, 16)};
    region.end = (uintptr_t)strtoull(line + 1, &line, 16);
    const char *access = strsep(&(char *){line + 1}, " ");
    region.is_writable = strchr(access, 'w');
    region.is_shared = strchr(access, 's');
    char *name = line + 1 + strlen(access) + 1;
    name += strcspn(name, "/[\n");
    region.name = text_copy(text_trim(text_blank_controls(name)));
    return region;
}

static void add_figure(struct region *region, const char *line)
{
    const struct {
        const char *key;
        int64_t *sums[3];
    } figures[] = {{"Rss:", {&region->rss_bytes}},
                   {"Pss:", {&region->proportional_bytes}},
                   {"Anonymous:", {&region->anonymous_bytes}},
                   {"AnonHugePages:", {&region->huge_bytes}},
                   {"LazyFree:", {&region->lazy_free_bytes}},
                   {"Swap:", {&region->swap_bytes}},
                   {"Private_Hugetlb:",
                    {&region->rss_bytes, &region->proportional_bytes,
                     &region->huge_bytes}}};
    for (size_t i = 0; i < COUNT_OF(figures); i++) {
        if (*line != *figures[i].key || !text_starts_with(line, figures[i].key))
            continue;
        int64_t bytes = sysfile_field_in(line, figures[i].key);
        for (size_t j = 0; j < COUNT_OF(figures->sums) && figures[i].sums[j];
             j++)
            *figures[i].sums[j] += GREATER(bytes, 0);
    }
}

struct regions regions_parse(FILE *smaps)
{
    struct regions regions = {0};
    struct region *last = NULL;
    char *line = NULL;
    size_t capacity = 0;
    while (getline(&line, &capacity, smaps) > 0) {
        if (isupper((unsigned char)*line)) {
            if (last)
                add_figure(last, line);
            continue;
        }
        /* A process that maps memory meanwhile can have a range listed again.
         */
        struct region region = parse_heading(line);
        while (regions.count > 0 &&
               regions.items[regions.count - 1].end > region.start)
            free(regions.items[--regions.count].name);
        last = APPEND(regions.items, regions.count);
        *last = region;
    }
    free(line);
    return regions;
}

void regions_release(struct regions *regions)
{
    for (size_t i = 0; i < regions->count; i++)
        free(regions->items[i].name);
    free(regions->items);
    *regions = (struct regions){0};
}

static int compare_with_region(const void *address, const void *item)
{
    const struct region *region = item;
    uintptr_t at = *(const uintptr_t *)address;
    return at < region->start ? -1 : at >= region->end;
}

const struct region *regions_find(const struct regions *regions,
                                  uintptr_t address)
{
    return regions->count == 0
               ? NULL
               : bsearch(&address, regions->items, regions->count,
                         sizeof *regions->items, compare_with_region);
}

bool region_is_file(const struct region *region)
{
    static const char *const memory[] = {"/memfd:", "/dev/zero", "/dev/shm/",
                                         "/SYSV", "/anon_hugepage"};
    for (size_t i = 0; i < COUNT_OF(memory); i++)
        if (text_starts_with(region->name, memory[i]))
            return false;
    return *region->name == '/' || text_starts_with(region->name, "[v");
}
