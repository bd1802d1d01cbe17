/*
 * Keeps a bounded sample of a program's live blocks, with their stacks.
 *
 * Allocations fall into cells by their caller, the depth of the stack and their
 * size. Each cell is sampled about as often as any other, so that a slow leak
 * is seen closely beside a loop that allocates a million times as much.
 */
#ifndef GCBENCH_PRELOAD_SAMPLER_H
#define GCBENCH_PRELOAD_SAMPLER_H

#include "harness/base/tracking.h"

enum {
    SAMPLER_CELL_BITS = 10,
    SAMPLER_CELLS = 1 << SAMPLER_CELL_BITS,
    SAMPLER_BUCKETS = 1 << 17
};

#define THREAD_OWN _Thread_local __attribute__((tls_model("initial-exec")))

/* Allocations to pass over in each cell. */
extern THREAD_OWN uint16_t sampler_countdowns[SAMPLER_CELLS];

/* By address: 1 plus the index of a sample, or 0. */
extern uint16_t sampler_buckets[SAMPLER_BUCKETS];

/* This process's, once it has one. A child of fork gets a new one. */
extern struct tracking_slot *sampler_slot;

void sampler_start(void);

static ALWAYS_INLINE size_t sampler_cell(const void *caller, size_t bytes)
{
    char here;
    /* Threads' stacks lie whole pages apart. */
    uint32_t depth = (uint32_t)(uintptr_t)&here & 0xff0;
    uint32_t size_class = (uint32_t)__builtin_clzll(bytes | 1);
    return ((uint32_t)(uintptr_t)caller + (depth << 12) + (size_class << 26)) *
               UINT32_C(0x9e3779b1) >>
           (32 - SAMPLER_CELL_BITS);
}

static ALWAYS_INLINE bool sampler_is_due(size_t cell)
{
    return UNLIKELY(sampler_countdowns[cell]-- == 0);
}

/* For an allocation that is due. Returns its sample, if it became one. */
struct tracking_sample *sampler_take(size_t cell, void *block, size_t bytes,
                                     size_t usable_bytes);

/* A cell that was busy once may count down for a long time. Calling this now
 * and then starts it afresh. */
void sampler_refresh(void);

static ALWAYS_INLINE uint16_t *sampler_bucket(const void *block)
{
    uintptr_t address = (uintptr_t)block;
    return &sampler_buckets[(address >> 4 ^ address >> 21) % SAMPLER_BUCKETS];
}

/* For a block whose bucket is not empty. */
void sampler_forget(void *block);

/* Makes room again where a collector has cleared samples' blocks. */
void sampler_tidy(void);

#endif
