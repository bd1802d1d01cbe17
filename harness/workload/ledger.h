/* A workload's own account of what it allocates, in requested bytes. It is
 * kept by the workload, a tree or a phase at a time where it can be, so that
 * the allocation itself carries no counter. */
#ifndef GCBENCH_WORKLOAD_LEDGER_H
#define GCBENCH_WORKLOAD_LEDGER_H

#include "harness/base/common.h"

enum { LEDGER_MAX_HOLDERS = 4 };

/* How a thread came by a block: it asked, or it asked just after freeing one
 * that it was handed. */
enum { LEDGER_OWN, LEDGER_HANDED, LEDGER_PLACINGS };

struct ledger {
    uint64_t ops; /* Allocations and resizes. */
    uint64_t allocated_bytes;
    uint64_t live_bytes, peak_live_bytes;
    uint64_t resizes, moves, moved_bytes;
    uint64_t held_bytes[LEDGER_MAX_HOLDERS]; /* By the workload's `holders`. */

    /* Of so many blocks of each placing, those on a cache line with another
     * thread's. */
    uint64_t placed_blocks, shared_blocks[LEDGER_PLACINGS];
};

/* `ops` allocations of `bytes` in all, which `holder` now keeps alive. */
static inline void ledger_keep(struct ledger *ledger, unsigned holder,
                               uint64_t ops, uint64_t bytes)
{
    ledger->ops += ops;
    ledger->allocated_bytes += bytes;
    ledger->held_bytes[holder] += bytes;
    ledger->live_bytes += bytes;
    ledger->peak_live_bytes =
        GREATER(ledger->peak_live_bytes, ledger->live_bytes);
}

static inline void ledger_drop(struct ledger *ledger, unsigned holder,
                               uint64_t bytes)
{
    ledger->held_bytes[holder] -= bytes;
    ledger->live_bytes -= bytes;
}

/* `ops` allocations of `bytes` in all, already dropped, of which at most
 * `peak_bytes` were alive at once. */
static inline void ledger_garbage(struct ledger *ledger, uint64_t ops,
                                  uint64_t bytes, uint64_t peak_bytes)
{
    ledger->ops += ops;
    ledger->allocated_bytes += bytes;
    ledger->peak_live_bytes =
        GREATER(ledger->peak_live_bytes, ledger->live_bytes + peak_bytes);
}

#endif
