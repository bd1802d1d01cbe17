/*
 * The stacks of a program's sampled blocks, and what each held at a few moments
 * of a soak. Its memory is bounded, however long that lasts.
 */
#ifndef GCBENCH_INSPECT_STACKS_H
#define GCBENCH_INSPECT_STACKS_H

#include "harness/base/text.h"
#include "harness/base/tracking.h"
#include "harness/model/fork.h"

struct stack_load {
    uint32_t stack;                      /* An index into `texts`. */
    float bytes, usable_bytes, variance; /* Estimates, and that of the first. */
};

struct snapshot {
    int64_t at_ns;
    struct stack_load *loads;
    size_t load_count;
    double total_bytes;
};

/* Starts zeroed. */
struct stacks {
    struct words
        texts; /* "OFFSET PATH", with tabs between frames, innermost first. */
    json_t *indices; /* By text. */
    struct snapshot *snapshots;
    size_t snapshot_count;
};

/* Begins a snapshot, and forgets the oldest if there are too many. */
void stacks_begin_snapshot(struct stacks *stacks, int64_t at_ns);

/* Adds the samples of one living process to it, and sorts them. */
void stacks_add_process(struct stacks *stacks, pid_t pid,
                        struct tracking_sample *samples, size_t count);

void stacks_release(struct stacks *stacks);

#endif
