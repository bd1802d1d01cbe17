/*
 * What a tracker inside a user's program shares with the driver: one sparse
 * file, which holds a board and then a slot for each process.
 */
#ifndef GCBENCH_BASE_TRACKING_H
#define GCBENCH_BASE_TRACKING_H

#include <stdatomic.h>
#include <sys/types.h>

#include "harness/base/common.h"

/* Holds a path to the file that a preloaded library shares with the driver. */
#define SHARED_FILE_VARIABLE "GCBENCH_SHARED"

enum { TRACKING_SLOTS = 512, TRACKING_SAMPLES = 1 << 14, TRACKING_FRAMES = 14 };

/* A multiple of any page size. */
enum { TRACKING_STEP_BYTES = 1 << 16 };

struct tracking_board {
    _Atomic pid_t owners[TRACKING_SLOTS]; /* 0 for none. */
};

/* A live block that stands for others like it. */
struct tracking_sample {
    void *block;    /* NULL if this entry is not in use. */
    size_t bytes;   /* As requested. */
    float blocks;   /* That it stands for, itself included. */
    float rounding; /* Its usable size over `bytes`. */
    uintptr_t frames[TRACKING_FRAMES]; /* Return addresses, innermost first;
                                          then 0. */
};

struct tracking_slot {
    _Atomic intptr_t
        live_bytes; /* Usable sizes, or what a collector found reachable. */
    _Atomic uint32_t used; /* Samples from here on have never been. */
    struct tracking_sample samples[TRACKING_SAMPLES];
};

static inline off_t tracking_slot_offset(size_t index)
{
    size_t steps = sizeof(struct tracking_slot) / TRACKING_STEP_BYTES + 1;
    return (off_t)(1 + index * steps) * TRACKING_STEP_BYTES;
}

#endif
