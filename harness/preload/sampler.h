/*
 * Keeps a bounded sample of a program's live blocks, with their stacks. It
 * takes no lock, so neither a fork nor a signal can find one held.
 *
 * Allocations fall into cells by their caller, the depth of the stack and their
 * size. Each cell is sampled about as often as any other, so that a slow leak
 * is seen closely beside a loop that allocates a million times as much.
 */
#ifndef GCBENCH_PRELOAD_SAMPLER_H
#define GCBENCH_PRELOAD_SAMPLER_H

#include "harness/preload/preload.h"
#include "harness/preload/tables.h"

enum { SAMPLER_CELL_BITS = 10, SAMPLER_CELLS = 1 << SAMPLER_CELL_BITS };

#pragma GCC visibility push(hidden)

/* Allocations to pass over in each cell; and in all, before a refresh. */
extern THREAD_OWN uint16_t sampler_countdowns[SAMPLER_CELLS];
extern THREAD_OWN uint8_t sampler_until_refresh;

/* For an allocation that is due; `sample` gives its sizes and kind. If it is
 * taken, returns where its address is kept. Clearing that ends the sample. */
_Atomic uintptr_t *sampler_take(size_t cell, uintptr_t address,
                                struct tracking_sample sample);

/* A cell that was busy once may count down for a long time. This starts it
 * afresh. */
void sampler_refresh(void);

/* Ends the sample at an address, if there is one. */
void sampler_forget(uintptr_t address);

#pragma GCC visibility pop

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
    if (UNLIKELY(sampler_until_refresh-- == 0))
        sampler_refresh();
    return UNLIKELY(sampler_countdowns[cell]-- == 0);
}

/* If it counts 0, that address has no sample, unless a collector's. */
static ALWAYS_INLINE _Atomic uint8_t *sampler_filter(uintptr_t address)
{
    return &TABLES->filter[(address >> 4 ^ address >> 21) %
                           TRACKING_FILTER_PLACES];
}

#endif
