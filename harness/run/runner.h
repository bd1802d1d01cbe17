/* All that differs between measuring a workload in a worker and measuring a
 * user's program. Sessions, rounds and statistics are the same for both. */
#ifndef GCBENCH_RUN_RUNNER_H
#define GCBENCH_RUN_RUNNER_H

#include "harness/base/record.h"
#include "harness/plan/benchmark.h"
#include "harness/plan/program.h"
#include "harness/process/intake.h"
#include "harness/resolve/launch.h"

/* One fork to be run. */
struct measurement {
    const struct benchmark *benchmark;
    const struct allocator *allocator;
    const struct run_settings *settings;
    const struct program *program; /* NULL for a worker. */
    int64_t round;
    size_t earlier_forks;   /* Of its case. */
    int64_t timeout_ns;     /* 0 for the default. */
    int ring_fd;            /* For gcbench record; otherwise 0. */
    int64_t turn_ns;        /* The length of its turns, if it takes turns. */
    int64_t expected_ns;    /* Of all those turns together. */
    bool uses_all_cpus;     /* In those turns; otherwise all share one. */
    enum watch_level watch; /* Of a program. */
    bool has_own_tmpdir, is_trimmed;
    int64_t patience_ns; /* If not 0, it may shorten the default timeout. */

    /* Optional; called about every 10 ms while the fork runs. Returning false
     * interrupts it. */
    bool (*on_tick)(void *context);
    void *context;
};

struct runner {
    /* "all" stands for the mallocs only. */
    bool offers_only_mallocs;

    /* Its processes touch nothing outside themselves. So they may be killed at
     * any moment, and several may be alive at once. */
    bool is_self_contained;

    /* Refuses an allocator that was found, but cannot serve what this runner
     * starts. It may add to `allocator->record`. */
    bool (*probe)(struct allocator *allocator, const struct program *program,
                  const struct run_settings *settings, struct error *err);

    /* Fills `launch`, and notes in `fork` whatever it chose. */
    void (*launch)(struct launch *launch, const struct measurement *measurement,
                   struct fork *fork);

    /* Called about every 10 ms. Returns the RSS of what `pid` is running now,
     * or 0. */
    int64_t (*watch)(const struct measurement *measurement,
                     struct launch *launch, struct intake *intake, pid_t pid);

    /* Optional: sees what the fork prints. */
    void (*hear)(struct launch *launch, struct intake *intake,
                 const char *text);

    /* Once the fork has ended: settles its peak RSS, by which it is judged, and
     * frees the launch's state. */
    void (*settle)(const struct measurement *measurement, struct launch *launch,
                   struct intake *intake);

    /* Last: withdraws what the fork reported, but does not prove. */
    void (*judge)(const struct measurement *measurement, struct intake *intake);
};

#endif
