/* Where a program's resident memory is. Members are named as in the result
 * file, and parts.c says what each means. */
#ifndef GCBENCH_MODEL_PARTS_H
#define GCBENCH_MODEL_PARTS_H

#include "harness/model/shape.h"

struct memory_parts {
    int64_t rss_bytes;

    /* These add up to RSS. */
    int64_t live_bytes, rounding_bytes, holes_bytes, idle_bytes, other_bytes;

    /* These add up to `other_bytes`. */
    int64_t files_bytes, data_bytes, stacks_bytes, own_maps_bytes, tables_bytes,
        unseen_bytes;

    int64_t collector_bytes; /* Of `idle_bytes`. */
    int64_t lazy_free_bytes, huge_bytes, swap_bytes, peak_address_bytes;
};

enum part {
    PART_LIVE,
    PART_ROUNDING,
    PART_HOLES,
    PART_IDLE,
    PART_OTHER,
    PART_COUNT
};
extern const char *const part_names[];

int64_t part_bytes(const struct memory_parts *parts, enum part part);

enum part parts_largest(const struct memory_parts *parts);

/* Counts so much more of a collector's heap as live, or less if it is negative,
 * so far as there is any. Returns how much that was. */
int64_t parts_add_reachable(struct memory_parts *parts, int64_t bytes);

/* A function, and the memory that is down to it. */
struct culprit {
    char *function, *location, *callers;
    int64_t held_bytes, pinned_bytes;
};

struct breakdown {
    struct memory_parts peak, typical;
    enum part cause;
    int64_t doubtful_bytes;
    struct culprit *held_by, *pinned_by;
    size_t held_by_count, pinned_by_count;
};

/* A remedy must leave at most this share of today's RSS. */
#define REMEDY_MOST_SHARE 0.9

/* Warnings that say why a search for one could not be finished. */
#define SEARCH_CUT_SHORT_CODE "max-time"
#define RERUN_DIFFERS_CODE "rerun-differs"
#define COST_UNKNOWN_CODE "endless"

/* What the allocator adds to the program's own needs. */
static inline int64_t parts_added_bytes(const struct memory_parts *parts)
{
    return parts->rounding_bytes + parts->holes_bytes + parts->idle_bytes +
           parts->tables_bytes;
}

/* Whether that is enough for any setting or other malloc to make a remedy. */
static inline bool parts_allow_remedy(const struct memory_parts *parts)
{
    return (double)parts_added_bytes(parts) >
           (1 - REMEDY_MOST_SHARE) * (double)parts->rss_bytes;
}

struct remedy {
    char *spec;
    json_t *environment;
    int64_t typical_rss_bytes, today_rss_bytes;
    double time_ratio, low, high, cpu_ratio;
    int64_t peak_rss_bytes, today_peak_rss_bytes, cpus;
};

extern const struct shape parts_shape, culprit_shape, breakdown_shape,
    remedy_shape;

#endif
