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

/* A function, and the memory that is down to it. */
struct culprit {
    char *function, *location, *callers;
    int64_t held_bytes, pinned_bytes;
};

struct breakdown {
    struct memory_parts peak, typical;
    enum part cause;
    struct culprit *held_by, *pinned_by;
    size_t held_by_count, pinned_by_count;
};

struct remedy {
    char *spec;
    json_t *environment;
    int64_t typical_rss_bytes, today_rss_bytes;
    double time_ratio, low, high;
};

extern const struct shape parts_shape, culprit_shape, breakdown_shape,
    remedy_shape;

#endif
