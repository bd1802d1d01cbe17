/* Times the phases of one thread's passes. */
#ifndef GCBENCH_WORKER_PHASES_H
#define GCBENCH_WORKER_PHASES_H

#include "harness/workload/workload.h"

struct phase_cost {
    int64_t wall_ns, cpu_ns, ops, collections;
};

struct phase_entry {
    struct phase label;
    struct phase_cost cost; /* Summed over the passes of an iteration. */
    int64_t threads;
};

struct phase_log {
    bool alone;         /* No other mutator runs: count the process's CPU. */
    bool owns_ledger;   /* No other thread writes to it. */
    size_t next, count; /* The caller zeroes `next` before each pass. */
    struct phase_cost at_start;
    struct phase_entry entries[WORKLOAD_MAX_PHASES];
};

struct phase *phase_log_begin(struct phase_log *log,
                              const struct ledger *ledger, const char *name);
void phase_log_end(struct phase_log *log, const struct ledger *ledger);

/* Adds `log` to `sum`, joining phases that have one label, and empties it. */
void phase_log_merge(struct phase_log *sum, struct phase_log *log);

/* Sends the phases and empties the log. Wall time is the mean over threads;
 * all else is their sum. */
void phase_log_send(struct phase_log *log);

#endif
