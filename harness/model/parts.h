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

extern const struct shape parts_shape;

#endif
