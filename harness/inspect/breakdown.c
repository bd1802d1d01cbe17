#include "harness/inspect/breakdown.h"

#include <math.h>

#include "harness/inspect/naming.h"

enum {
    MOST_CULPRITS = 10,
    MOST_NAMED_STACKS = 2000,
    LEAST_SHARE_DIVISOR = 100
};

struct stretch {
    const struct memory_parts *parts;
    int64_t length_ns;
};

static int by_rss(const void *left, const void *right)
{
    return ORDER(((const struct stretch *)left)->parts->rss_bytes,
                 ((const struct stretch *)right)->parts->rss_bytes);
}

/* Readings are denser at first, so each counts for the time since the one
 * before. */
static bool choose_readings(struct breakdown *breakdown,
                            const struct fork *fork, bool is_server)
{
    struct stretch *stretches =
        memory_new(fork->vitals_count, sizeof *stretches);
    size_t count = 0;
    int64_t total_ns = 0;
    for (size_t i = 0; i < fork->vitals_count; i++) {
        if (!fork->vitals[i].parts)
            continue;
        stretches[count] = (struct stretch){
            fork->vitals[i].parts,
            fork->vitals[i].at_ns - (i > 0 ? fork->vitals[i - 1].at_ns : 0)};
        total_ns += stretches[count++].length_ns;
    }
    if (count > 0) {
        /* The very last may have met the server on its way out. */
        const struct memory_parts *settled =
            stretches[count - 1 - (count > 1)].parts;
        qsort(stretches, count, sizeof *stretches, by_rss);
        const struct stretch *median = stretches;
        for (int64_t below_ns = median->length_ns; 2 * below_ns < total_ns;
             below_ns += median->length_ns)
            median++;
        breakdown->peak = *stretches[count - 1].parts;
        breakdown->typical = is_server ? *settled : *median->parts;
    }
    free(stretches);
    return count > 0;
}

static int by_held(const void *left, const void *right)
{
    return ORDER(((const struct culprit *)right)->held_bytes,
                 ((const struct culprit *)left)->held_bytes);
}

static int by_pinned(const void *left, const void *right)
{
    return ORDER(((const struct culprit *)right)->pinned_bytes,
                 ((const struct culprit *)left)->pinned_bytes);
}

static int largest_load_first(const void *left, const void *right)
{
    const struct stack_load *a = left, *b = right;
    return ORDER(b->resident_bytes + b->pinned_bytes,
                 a->resident_bytes + a->pinned_bytes);
}

/* Each function keeps the place of its largest stack. Returns their number. */
static size_t name_culprits(struct culprit *culprits,
                            const struct stacks *stacks,
                            struct stack_load *loads, size_t load_count)
{
    const char **texts = memory_new(load_count, sizeof *texts);
    struct site *sites = memory_new(load_count, sizeof *sites);
    for (size_t i = 0; i < load_count; i++)
        texts[i] = stacks->texts.items[loads[i].stack];
    naming_name_all(texts, load_count, sites);
    size_t count = 0;
    for (size_t i = 0; i < load_count; i++) {
        struct culprit *own = culprits;
        while (own < culprits + count &&
               !text_equal(own->function, sites[i].function))
            own++;
        if (own == culprits + count)
            culprits[count++] = (struct culprit){
                sites[i].function, sites[i].location, sites[i].callers};
        else
            shape_release(&site_shape, &sites[i]);
        own->held_bytes += llroundf(loads[i].resident_bytes);
        own->pinned_bytes += llroundf(loads[i].pinned_bytes);
    }
    free(texts);
    free(sites);
    return count;
}

static struct culprit copy_of(const struct culprit *culprit)
{
    return (struct culprit){text_copy(culprit->function),
                            text_copy(culprit->location),
                            text_copy(culprit->callers), culprit->held_bytes,
                            culprit->pinned_bytes};
}

/* Samples give each one's share, and the reading the whole. */
static void scale_to_reading(struct culprit *culprits, size_t count,
                             const struct memory_parts *parts)
{
    double held_bytes = 0, pinned_bytes = 0,
           most_held_bytes =
               (double)(parts->live_bytes + parts->own_maps_bytes +
                        parts->stacks_bytes);
    for (size_t i = 0; i < count; i++) {
        held_bytes += (double)culprits[i].held_bytes;
        pinned_bytes += (double)culprits[i].pinned_bytes;
    }
    for (size_t i = 0; i < count; i++) {
        culprits[i].held_bytes =
            llround((double)culprits[i].held_bytes *
                    fmin(most_held_bytes / fmax(held_bytes, 1), 1));
        culprits[i].pinned_bytes = llround(
            (double)culprits[i].pinned_bytes *
            fmin((double)parts->holes_bytes / fmax(pinned_bytes, 1), 1));
    }
}

static void add_culprits(struct breakdown *breakdown,
                         const struct stacks *stacks,
                         const struct snapshot *snapshot)
{
    if (snapshot->load_count == 0)
        return;
    qsort(snapshot->loads, snapshot->load_count, sizeof *snapshot->loads,
          largest_load_first);
    struct culprit *culprits =
        memory_new(snapshot->load_count, sizeof *culprits);
    size_t count =
        name_culprits(culprits, stacks, snapshot->loads,
                      LESSER(snapshot->load_count, MOST_NAMED_STACKS));
    scale_to_reading(culprits, count, &breakdown->typical);
    int64_t least_bytes = breakdown->typical.rss_bytes / LEAST_SHARE_DIVISOR;
    qsort(culprits, count, sizeof *culprits, by_held);
    for (size_t i = 0; i < LESSER(count, MOST_CULPRITS) &&
                       culprits[i].held_bytes > least_bytes;
         i++)
        *APPEND(breakdown->held_by, breakdown->held_by_count) =
            copy_of(&culprits[i]);
    qsort(culprits, count, sizeof *culprits, by_pinned);
    for (size_t i = 0; i < LESSER(count, MOST_CULPRITS) &&
                       culprits[i].pinned_bytes > least_bytes;
         i++)
        *APPEND(breakdown->pinned_by, breakdown->pinned_by_count) =
            copy_of(&culprits[i]);
    for (size_t i = 0; i < count; i++)
        shape_release(&culprit_shape, &culprits[i]);
    free(culprits);
}

struct breakdown *breakdown_of(const struct fork *fork,
                               const struct stacks *stacks, bool is_server)
{
    struct breakdown *breakdown = shape_new(&breakdown_shape);
    if (!choose_readings(breakdown, fork, is_server)) {
        free(breakdown);
        return NULL;
    }
    breakdown->cause = parts_largest(&breakdown->typical);
    /* The latest that is like the typical reading, or else the likest. */
    const struct snapshot *likest = stacks->snapshots;
    int64_t rss_bytes = breakdown->typical.rss_bytes;
    for (size_t i = 1; i < stacks->snapshot_count; i++)
        if (llabs(stacks->snapshots[i].rss_bytes - rss_bytes) <=
            GREATER(llabs(likest->rss_bytes - rss_bytes), rss_bytes / 50))
            likest = &stacks->snapshots[i];
    if (stacks->snapshot_count > 0)
        add_culprits(breakdown, stacks, likest);
    return breakdown;
}
