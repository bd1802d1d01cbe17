/* The command line and environment that start a worker. */
#ifndef GCBENCH_RESOLVE_LAUNCH_H
#define GCBENCH_RESOLVE_LAUNCH_H

#include "harness/plan/benchmark.h"
#include "harness/resolve/allocator.h"

struct launch {
    struct words argv, env;
};

/* A worker that only describes its allocator, until more is added. */
void launch_worker(struct launch *launch, const struct allocator *allocator,
                   const struct run_settings *settings);

void launch_add_benchmark(struct launch *launch,
                          const struct benchmark *benchmark,
                          const struct allocator *allocator,
                          const struct run_settings *settings,
                          int64_t jitter_bytes);

/* Comes last. `live_bytes` is what heap=3x multiplies; 0 leaves that out. */
void launch_add_settings(struct launch *launch,
                         const struct allocator *allocator,
                         uint64_t live_bytes);

void launch_release(struct launch *launch);

#endif
