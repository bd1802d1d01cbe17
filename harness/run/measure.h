/* Runs one fork, watches its memory, and decides how it ended. */
#ifndef GCBENCH_RUN_MEASURE_H
#define GCBENCH_RUN_MEASURE_H

#include "harness/plan/benchmark.h"
#include "harness/process/intake.h"
#include "harness/resolve/allocator.h"

struct measurement {
    const struct benchmark *benchmark;
    const struct allocator *allocator;
    const struct run_settings *settings;
    int64_t round;

    /* Optional; called about every 10 ms while the fork runs. */
    void (*on_tick)(void *context);
    void *context;
};

/* Fills `intake->fork`. Every failure is a status of the fork. */
void measure_fork(const struct measurement *measurement, struct intake *intake);

#endif
