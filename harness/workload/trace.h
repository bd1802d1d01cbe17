/* An allocation trace as the driver compiles it, and a worker maps it. Blocks
 * are numbered from 1 in file order, and a number is never reused.
 *
 *     struct trace, threads[], steps[], block_bytes[], events[] */
#ifndef GCBENCH_WORKLOAD_TRACE_H
#define GCBENCH_WORKLOAD_TRACE_H

#include "harness/base/common.h"

enum trace_op {
    TRACE_MALLOC,
    TRACE_CALLOC,
    TRACE_MEMALIGN,
    TRACE_REALLOC,
    TRACE_FREE
};

struct trace_event {
    uint32_t block, old_block; /* Made, and given up; 0 for none. */
    uint8_t op, alignment_bits;
    uint8_t changes_hands; /* Another thread gives `block` up. */
};

struct trace_thread {
    uint64_t first_event, event_count;
};

struct trace {
    uint64_t bytes; /* Of all of this. */
    uint64_t thread_count, block_count;
    uint64_t allocated_bytes, peak_live_bytes, final_live_bytes;
};

/* Each thread appears twice among the steps, in file order: its first step
 * starts it, and its second waits for it to end. */
static inline const struct trace_thread *
trace_threads(const struct trace *trace)
{
    return (const void *)(trace + 1);
}

static inline const uint32_t *trace_steps(const struct trace *trace)
{
    return (const void *)(trace_threads(trace) + trace->thread_count);
}

/* Indexed by a block's number. */
static inline const uint64_t *trace_block_bytes(const struct trace *trace)
{
    return (const void *)(trace_steps(trace) + 2 * trace->thread_count);
}

static inline const struct trace_event *trace_events(const struct trace *trace)
{
    return (const void *)(trace_block_bytes(trace) + trace->block_count + 1);
}

#endif
