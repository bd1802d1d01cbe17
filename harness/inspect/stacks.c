#include "harness/inspect/stacks.h"

#include <inttypes.h>
#include <string.h>

#include "harness/base/clock.h"
#include "harness/base/family.h"
#include "harness/stats/trend.h"

enum { MOST_SNAPSHOTS = 20, MOST_STACKS = 1 << 16 };

/* The loader's name may be relative, or for the program itself empty. A file
 * that has been unloaded may have another at its address. */
static char *path_of(const struct subject *subject,
                     struct tracking_module *module)
{
    module->name[sizeof module->name - 1] = '\0';
    const struct region *region = regions_find(&subject->regions, module->code);
    if (region && !*module->name)
        return text_copy(region->name);
    char *whole = text_format(
        "%s/%s",
        proc_living_path(subject->pid, *module->name == '/' ? "root" : "cwd")
            .text,
        module->name);
    char *path = realpath(whole, NULL);
    free(whole);
    if (!path && region &&
        text_starts_with(text_file_name(region->name),
                         text_file_name(module->name)))
        return text_copy(region->name);
    return text_blank_controls(path ? path : text_copy(module->name));
}

static struct words read_paths(const struct subject *subject)
{
    struct words paths = {0};
    size_t count = subject->head.module_count;
    struct tracking_module *modules = memory_new(count, sizeof *modules);
    if (!SUBJECT_READ_TABLES(subject, modules, modules,
                             count * sizeof *modules))
        count = 0;
    for (size_t i = 0; i < count; i++) {
        char *path = path_of(subject, &modules[i]);
        words_add(&paths, "%s", path);
        free(path);
    }
    free(modules);
    return paths;
}

/* These allocate only for their callers. */
static bool is_runtime(const char *path)
{
    static const char *const starts[] = {"libc.so",  "libc-",     "libstdc++",
                                         "libc++",   "libgc.so",  "ld-",
                                         "entries-", "libpthread"};
    for (size_t i = 0; i < COUNT_OF(starts); i++)
        if (text_starts_with(text_file_name(path), starts[i]))
            return true;
    return false;
}

static char *describe(const struct tracking_stack *stack,
                      const struct words *paths)
{
    char *text = NULL, *innermost = NULL;
    for (size_t i = 0; i < TRACKING_FRAMES && stack->modules[i] > 0 &&
                       stack->modules[i] <= paths->count;
         i++) {
        const char *path = paths->items[stack->modules[i] - 1];
        text_append(text || !is_runtime(path) ? &text : &innermost, "\t",
                    "%" PRIx32 " %s", stack->addresses[i], path);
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
         snapshot < END_OF(stacks->snapshots, stacks->snapshot_count);
         snapshot++) {
        for (struct stack_load *load = snapshot->loads;
             load < END_OF(snapshot->loads, snapshot->load_count); load++) {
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
    stacks->snapshots[stacks->snapshot_count++] = (struct snapshot){
        at_ns,
        clock_now_ns() - (int64_t)((1 - TREND_WARMUP_SHARE) * (double)at_ns)};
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

struct stacked_sample {
    struct tracking_stack stack;
    const struct subject_sample *sample;
};

static int compare_stacks(const void *left, const void *right)
{
    return memcmp(left, right, sizeof(struct tracking_stack));
}

/* What a process inherited is its parent's to account for. A collector's block
 * may be garbage until it has outlasted a collection. */
static bool counts(const struct subject *subject,
                   const struct tracking_sample *taken)
{
    return taken->born_ns >= subject->head.forked_ns &&
           (taken->kind != SAMPLE_COLLECTED ||
            taken->born_ns < subject->head.collected_ns);
}

/* Sorted by their stacks. The caller frees them. */
static struct stacked_sample *read_stacks(const struct subject *subject,
                                          size_t *count)
{
    size_t places =
        (size_t)TRACKING_SETS * LESSER(subject->head.ways_used, TRACKING_WAYS);
    struct tracking_stack *all = memory_new(places, sizeof *all);
    struct stacked_sample *stacked =
        memory_new(subject->sample_count, sizeof *stacked);
    bool is_read =
        SUBJECT_READ_TABLES(subject, stacks, all, places * sizeof *all);
    *count = 0;
    for (size_t i = 0; is_read && i < subject->sample_count; i++) {
        const struct subject_sample *sample = &subject->samples[i];
        if (counts(subject, &sample->taken))
            stacked[(*count)++] = (struct stacked_sample){
                all[sample->way * TRACKING_SETS + sample->set], sample};
    }
    free(all);
    qsort(stacked, *count, sizeof *stacked, compare_stacks);
    return stacked;
}

/* Only what is resident counts, as for the parts of RSS. That is not known of a
 * collector's block. */
static void add_sample(struct snapshot *snapshot,
                       const struct subject_sample *sample)
{
    const struct tracking_sample *taken = &sample->taken;
    struct stack_load *load = &snapshot->loads[snapshot->load_count - 1];
    load->kind = taken->kind == SAMPLE_MAP     ? SITE_MAPS
                 : taken->kind == SAMPLE_STACK ? SITE_STACKS
                                               : SITE_BLOCKS;
    float own_bytes = taken->kind == SAMPLE_COLLECTED
                          ? (float)taken->bytes
                          : (float)sample->resident_bytes;
    float bytes = taken->blocks * own_bytes;
    load->bytes += bytes;
    load->resident_bytes += taken->kind == SAMPLE_COLLECTED
                                ? bytes
                                : taken->blocks * (float)sample->resident_bytes;
    load->pinned_bytes += taken->blocks * (float)sample->pinned_bytes;
    load->variance += bytes * (bytes - own_bytes);
    load->usable_bytes +=
        bytes * (float)taken->usable_bytes / (float)taken->bytes;
    if (taken->born_ns >= snapshot->warmed_up_ns) {
        load->sought_bytes += sample->lost != MAYBE_UNKNOWN ? bytes : 0;
        load->lost_bytes += sample->lost == MAYBE_YES ? bytes : 0;
    }
    snapshot->total_bytes += bytes;
}

void stacks_add_process(struct stacks *stacks, const struct subject *subject)
{
    struct snapshot *snapshot = &stacks->snapshots[stacks->snapshot_count - 1];
    size_t count;
    struct stacked_sample *stacked = read_stacks(subject, &count);
    struct words paths = read_paths(subject);
    for (size_t i = 0; i < count; i++) {
        if (i == 0 || compare_stacks(&stacked[i - 1], &stacked[i]) != 0)
            *APPEND(snapshot->loads, snapshot->load_count) =
                (struct stack_load){
                    index_of(stacks, describe(&stacked[i].stack, &paths))};
        add_sample(snapshot, stacked[i].sample);
    }
    words_free(&paths);
    free(stacked);
}

void stacks_release(struct stacks *stacks)
{
    for (size_t i = 0; i < stacks->snapshot_count; i++)
        free(stacks->snapshots[i].loads);
    free(stacks->snapshots);
    words_free(&stacks->texts);
    json_decref(stacks->indices);
}
