#include "harness/inspect/stacks.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "harness/base/family.h"
#include "harness/base/memory.h"

enum { MOST_SNAPSHOTS = 16, MOST_STACKS = 1 << 16 };

struct mapping {
    uintptr_t start, end;
    uint64_t file_offset;
    char *path;
};

struct mappings {
    struct mapping *items;
    size_t count;
};

static struct mappings read_code_mappings(pid_t pid)
{
    struct mappings mappings = {0};
    FILE *maps = fopen(proc_living_path(pid, "maps").text, "re");
    char *line = NULL;
    size_t capacity = 0;
    while (maps && getline(&line, &capacity, maps) > 0) {
        /* START-END rwxp OFFSET DEVICE INODE PATH */
        char *at = line, *path = strchr(line, '/');
        struct mapping mapping = {.start = (uintptr_t)strtoull(at, &at, 16)};
        mapping.end = (uintptr_t)strtoull(at + 1, &at, 16);
        if (!path || at[3] != 'x')
            continue;
        mapping.file_offset = strtoull(at + strlen(" rwxp"), NULL, 16);
        mapping.path = text_copy(text_trim(text_blank_controls(path)));
        *APPEND(mappings.items, mappings.count) = mapping;
    }
    free(line);
    if (maps)
        fclose(maps);
    return mappings;
}

static int compare_with_mapping(const void *address, const void *item)
{
    const struct mapping *mapping = item;
    uintptr_t at = *(const uintptr_t *)address;
    return at < mapping->start ? -1 : at >= mapping->end;
}

/* These allocate only for their callers. */
static bool is_runtime(const char *path)
{
    static const char *const starts[] = {"libc.so",    "libc-",    "libstdc++",
                                         "libc++",     "libgc.so", "ld-",
                                         "tracker.so", "tracker-"};
    for (size_t i = 0; i < COUNT_OF(starts); i++)
        if (text_starts_with(text_file_name(path), starts[i]))
            return true;
    return false;
}

static char *describe(const struct tracking_sample *sample,
                      const struct mappings *mappings)
{
    char *text = NULL, *innermost = NULL;
    for (size_t i = 0; i < TRACKING_FRAMES && mappings->count > 0; i++) {
        const struct mapping *in =
            bsearch(&sample->frames[i], mappings->items, mappings->count,
                    sizeof *in, compare_with_mapping);
        if (in)
            text_append(text || !is_runtime(in->path) ? &text : &innermost,
                        "\t", "%" PRIx64 " %s",
                        sample->frames[i] - in->start + in->file_offset,
                        in->path);
    }
    if (!text)
        return innermost ? innermost : text_copy("");
    free(innermost);
    return text;
}

static void forget_unused_stacks(struct stacks *stacks)
{
    struct words kept = {0};
    json_object_clear(stacks->indices);
    for (struct snapshot *snapshot = stacks->snapshots;
         snapshot < stacks->snapshots + stacks->snapshot_count; snapshot++) {
        for (struct stack_load *load = snapshot->loads;
             load < snapshot->loads + snapshot->load_count; load++) {
            const char *text = stacks->texts.items[load->stack];
            if (!json_object_get(stacks->indices, text)) {
                json_object_set_new_nocheck(
                    stacks->indices, text,
                    json_integer((json_int_t)kept.count));
                words_add(&kept, "%s", text);
            }
            load->stack = (uint32_t)json_integer_value(
                json_object_get(stacks->indices, text));
        }
    }
    words_free(&stacks->texts);
    stacks->texts = kept;
}

void stacks_begin_snapshot(struct stacks *stacks, int64_t at_ns)
{
    if (!stacks->indices)
        stacks->indices = json_object();
    if (stacks->snapshot_count == MOST_SNAPSHOTS) {
        free(stacks->snapshots->loads);
        memmove(stacks->snapshots, stacks->snapshots + 1,
                --stacks->snapshot_count * sizeof *stacks->snapshots);
    }
    if (stacks->texts.count > MOST_STACKS)
        forget_unused_stacks(stacks);
    if (!stacks->snapshots)
        stacks->snapshots =
            memory_new(MOST_SNAPSHOTS, sizeof *stacks->snapshots);
    stacks->snapshots[stacks->snapshot_count++] = (struct snapshot){at_ns};
}

static uint32_t index_of(struct stacks *stacks, char *text)
{
    json_t *known = json_object_get(stacks->indices, text);
    size_t index =
        known ? (size_t)json_integer_value(known) : stacks->texts.count;
    if (!known) {
        json_object_set_new_nocheck(stacks->indices, text,
                                    json_integer((json_int_t)index));
        words_add(&stacks->texts, "%s", text);
    }
    free(text);
    return (uint32_t)index;
}

static int compare_frames(const void *left, const void *right)
{
    const struct tracking_sample *a = left, *b = right;
    return memcmp(a->frames, b->frames, sizeof a->frames);
}

void stacks_add_process(struct stacks *stacks, pid_t pid,
                        struct tracking_sample *samples, size_t count)
{
    struct snapshot *snapshot = &stacks->snapshots[stacks->snapshot_count - 1];
    struct mappings mappings = read_code_mappings(pid);
    qsort(samples, count, sizeof *samples, compare_frames);
    const struct tracking_sample *last = NULL;
    for (const struct tracking_sample *sample = samples;
         sample < samples + count; sample++) {
        if (!sample->block || !(sample->blocks >= 1))
            continue;
        if (!last || compare_frames(last, sample) != 0)
            *APPEND(snapshot->loads, snapshot->load_count) =
                (struct stack_load){
                    index_of(stacks, describe(sample, &mappings))};
        last = sample;
        struct stack_load *load = &snapshot->loads[snapshot->load_count - 1];
        float bytes = sample->blocks * (float)sample->bytes;
        load->bytes += bytes;
        load->usable_bytes += bytes * sample->rounding;
        load->variance += bytes * (bytes - (float)sample->bytes);
        snapshot->total_bytes += bytes;
    }
    for (size_t i = 0; i < mappings.count; i++)
        free(mappings.items[i].path);
    free(mappings.items);
}

void stacks_release(struct stacks *stacks)
{
    for (size_t i = 0; i < stacks->snapshot_count; i++)
        free(stacks->snapshots[i].loads);
    free(stacks->snapshots);
    words_free(&stacks->texts);
    json_decref(stacks->indices);
}
