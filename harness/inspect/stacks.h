/*
 * The stacks of a program's sampled blocks, and what each held at a few moments
 * of a soak. Its memory is bounded, however long that lasts.
 */
#ifndef GCBENCH_INSPECT_STACKS_H
#define GCBENCH_INSPECT_STACKS_H

#include "harness/base/text.h"
#include "harness/inspect/subject.h"
#include "harness/model/fork.h"

/* Estimates, from the samples that have one stack. */
struct stack_load {
    uint32_t stack; /* An index into `texts`. */
    enum site_kind kind;
    float bytes, variance;
    float usable_bytes, resident_bytes, pinned_bytes;

    /* Of blocks from after the snapshot's warm-up: those that were looked for,
     * and those to which nothing points. */
    float sought_bytes, lost_bytes;
};

struct snapshot {
    int64_t at_ns;
    int64_t warmed_up_ns; /* By the clock that dates samples. */
    struct stack_load *loads;
    size_t load_count;
    double total_bytes;
    int64_t rss_bytes; /* Of the reading that took it. */
};

/* Starts zeroed. */
struct stacks {
    struct words
        texts; /* "ADDRESS PATH", with tabs between frames, innermost first. */
    json_t *indices; /* By text. */
    struct snapshot *snapshots;
    size_t snapshot_count;
};

/* Begins a snapshot, and forgets the oldest if there are too many. */
void stacks_begin_snapshot(struct stacks *stacks, int64_t at_ns);

/* Adds the samples of one process to it, but for those that it inherited. */
void stacks_add_process(struct stacks *stacks, const struct subject *subject);

void stacks_release(struct stacks *stacks);

#endif
