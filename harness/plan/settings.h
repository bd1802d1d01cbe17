/* How forks are run, whatever their workload and contender. They do not change
 * once a session has begun. */
#ifndef GCBENCH_PLAN_SETTINGS_H
#define GCBENCH_PLAN_SETTINGS_H

#include <sched.h>

#include "harness/analysis/criteria.h"
#include "harness/base/text.h"

struct runner;

struct run_settings {
    const struct runner *runner;
    enum mode mode;
    uint64_t seed;
    int64_t timeout_ns;  /* For each fork; 0 for the default. */
    int64_t deadline_ns; /* No fork runs on after this long a session; 0 for
                            none. */
    int64_t memory_limit_bytes; /* Resident, for each fork. */
    int64_t available_bytes;    /* For all that are alive at once. */
    struct criteria judged;     /* As --metric names them. */
    bool jitter, counters;
    bool pinned;
    cpu_set_t cpus; /* If `pinned`. */
    struct words wrapper;

    /* For the program runner. */
    bool measures_programs;
    bool
        sizes_heaps; /* So a heap in which any allocation fails is too small. */
    bool keeps_linked_malloc; /* Nothing is compared, so none is replaced. */
    const struct score *scores;
    size_t score_count;
    bool show_output;
    bool compares;         /* Cases are ranked, or judged against each other. */
    bool has_unread_input; /* Data may wait on the driver's standard input. */
    bool is_hooked; /* A library of gcbench's sees its every allocation. */

    bool checks_contract; /* So a malloc that breaks it is not refused. */
    bool replays_trace;   /* A trace cannot judge a collector. */
};

#endif
