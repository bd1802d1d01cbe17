/* How forks are run, whatever their workload and allocator. */
#ifndef GCBENCH_PLAN_SETTINGS_H
#define GCBENCH_PLAN_SETTINGS_H

#include <sched.h>

#include "harness/base/text.h"
#include "harness/model/result.h"

struct run_settings {
    enum mode mode;
    uint64_t seed;
    int64_t timeout_ns;         /* For each fork; 0 for the default. */
    int64_t memory_limit_bytes; /* Resident, for each fork. */
    bool jitter, counters;
    bool pinned;
    cpu_set_t cpus; /* If `pinned`. */
    struct words wrapper;

    /* The user's command, or NULL for a workload; and its streams. */
    const struct words *command;
    char *input;
    bool show_output;

    bool mallocs_only; /* A trace cannot judge a collector. */
};

#endif
