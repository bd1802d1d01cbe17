/* The command line and environment that start a fork. */
#ifndef GCBENCH_RESOLVE_LAUNCH_H
#define GCBENCH_RESOLVE_LAUNCH_H

#include "harness/plan/benchmark.h"
#include "harness/plan/settings.h"
#include "harness/resolve/allocator.h"

struct launch {
    struct words argv, env;
    const char *input; /* A file for standard input; NULL for none. */
    int data_fd;       /* Passed on as RECORD_TRACE_FD, if above 0. */
    bool has_guard;    /* As in struct process_request. */
    void *state;       /* The runner's own, until it has judged the fork. */
    bool detects_reading;
    bool drop_stdout; /* Keep only standard error for a failure's message. */
};

/* A worker that only describes its allocator, until more is added. `benchmark`
 * is what it will be asked to run, or NULL. */
void launch_worker(struct launch *launch, const struct allocator *allocator,
                   const struct run_settings *settings,
                   const struct benchmark *benchmark);

/* Comes last. `live_bytes` is what heap=3x multiplies; 0 leaves that out. */
void launch_add_settings(struct launch *launch,
                         const struct allocator *allocator,
                         uint64_t live_bytes);

void launch_release(struct launch *launch);

#endif
