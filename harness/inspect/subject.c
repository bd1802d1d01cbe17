#include "harness/inspect/subject.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "harness/base/family.h"
#include "harness/base/memory.h"
#include "harness/base/text.h"

bool subject_read(const struct subject *subject, uintptr_t address,
                  void *buffer, size_t bytes)
{
    return pread(subject->memory_fd, buffer, bytes, (off_t)address) ==
           (ssize_t)bytes;
}

bool subject_is_helper(const struct region *region)
{
    static const char *const patterns[] = {"tracker*.so", "witness*.so",
                                           "entries-*.so", "memfd:gcbench-*"};
    for (size_t i = 0; i < COUNT_OF(patterns); i++)
        if (fnmatch(patterns[i], text_file_name(region->name), 0) == 0)
            return true;
    return false;
}

/* 0 if there are none, or none yet. */
static uintptr_t find_tables(const struct subject *subject)
{
    enum { MOST_DATA_BYTES = 1 << 17 };
    struct tracking_anchor anchor = {0};
    char *data = memory_new(MOST_DATA_BYTES + sizeof anchor, 1);
    for (const struct region *region = subject->regions.items;
         !anchor.tables &&
         region < subject->regions.items + subject->regions.count;
         region++) {
        size_t bytes = LESSER(region->end - region->start, MOST_DATA_BYTES);
        if (!region->is_writable ||
            !text_starts_with(text_file_name(region->name), "tracker") ||
            !subject_read(subject, region->start, data, bytes))
            continue;
        const char *found =
            memmem(data, bytes, TRACKING_SIGNATURE, sizeof TRACKING_SIGNATURE);
        if (found)
            memcpy(&anchor, found, sizeof anchor);
    }
    free(data);
    return (uintptr_t)anchor.tables;
}

static int compare_starts(const void *left, const void *right)
{
    return ORDER(((const struct subject_sample *)left)->start,
                 ((const struct subject_sample *)right)->start);
}

static void read_samples(struct subject *subject)
{
    size_t ways = LESSER(subject->head.ways_used, TRACKING_WAYS),
           places = TRACKING_SETS * TRACKING_WAYS;
    uintptr_t *before = memory_new(2 * places, sizeof *before),
              *after = before + places;
    struct tracking_sample *taken =
        memory_new(ways * TRACKING_SETS, sizeof *taken);
    /* A sample is whole if its address is the same before and after. */
    if (!SUBJECT_READ_TABLES(subject, sampled, before,
                             places * sizeof *before) ||
        !SUBJECT_READ_TABLES(subject, samples, taken,
                             ways * TRACKING_SETS * sizeof *taken) ||
        !SUBJECT_READ_TABLES(subject, sampled, after, places * sizeof *after))
        ways = 0;
    for (uint32_t way = 0; way < ways; way++) {
        for (uint32_t set = 0; set < TRACKING_SETS; set++) {
            uintptr_t start = before[set * TRACKING_WAYS + way];
            const struct tracking_sample *sample =
                &taken[way * TRACKING_SETS + set];
            if (start > TRACKING_BUSY &&
                start == after[set * TRACKING_WAYS + way] &&
                sample->blocks >= 1 && sample->bytes > 0)
                *APPEND(subject->samples, subject->sample_count) =
                    (struct subject_sample){start, start + sample->usable_bytes,
                                            set, way, *sample};
        }
    }
    free(before);
    free(taken);
    if (subject->sample_count > 0)
        qsort(subject->samples, subject->sample_count, sizeof *subject->samples,
              compare_starts);
    /* Part of a map may have been unmapped, and used again. */
    for (size_t i = 1; i < subject->sample_count; i++)
        subject->samples[i - 1].end =
            LESSER(subject->samples[i - 1].end, subject->samples[i].start);
}

static int open_file(pid_t pid, const char *name)
{
    return open(proc_living_path(pid, name).text, O_RDONLY | O_CLOEXEC);
}

enum sight subject_open(struct subject *subject, pid_t pid)
{
    /* Its memory first: if it then goes on to another program, nothing more can
     * be read from that. */
    *subject =
        (struct subject){pid, open_file(pid, "mem"), open_file(pid, "pagemap")};
    FILE *smaps = fopen(proc_living_path(pid, "smaps").text, "re");
    if (smaps) {
        subject->regions = regions_parse(smaps);
        fclose(smaps);
    }
    if (subject->memory_fd < 0 || subject->regions.count == 0)
        return family_read_status(pid).rss_bytes > 0 ? SIGHT_WITHHELD
                                                     : SIGHT_GONE;
    subject->tables = find_tables(subject);
    if (!subject->tables)
        return SIGHT_NO_TRACKER;
    if (!SUBJECT_READ_TABLES(subject, head, &subject->head,
                             sizeof subject->head))
        return SIGHT_GONE;
    subject->head.leaf_count =
        LESSER(subject->head.leaf_count, TRACKING_MOST_LEAVES);
    subject->head.module_count =
        LESSER(subject->head.module_count, TRACKING_MOST_MODULES);
    read_samples(subject);
    return SIGHT_CLEAR;
}

void subject_close(struct subject *subject)
{
    if (subject->memory_fd >= 0)
        close(subject->memory_fd);
    if (subject->pagemap_fd >= 0)
        close(subject->pagemap_fd);
    regions_release(&subject->regions);
    free(subject->samples);
}
