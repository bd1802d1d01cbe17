/* A workload with all its parameters settled, or a program with its arguments.
 */
#ifndef GCBENCH_PLAN_BENCHMARK_H
#define GCBENCH_PLAN_BENCHMARK_H

#include <jansson.h>

#include "harness/trace/trace_file.h"
#include "harness/workload/workload.h"

struct benchmark {
    const char *name;
    unsigned revision;
    const struct workload *workload; /* NULL for a program. */
    struct workload_config config;
    uint64_t threads;      /* Teams, where a workload runs as a team. */
    uint64_t busy_threads; /* That can run at once; 0 if unknown. */
    uint64_t idle_ns;      /* Spent idling after the last pass. */
    uint64_t warmup, iterations;
    uint64_t warmup_ns, iteration_ns; /* 0: one pass to an iteration. */
    bool is_cold;     /* --mode=ss was asked for, so nothing may warm up. */
    uint64_t soak_ns; /* If not 0, how long a soak lasts. */

    /* For gcbench memory. A server's load runs once, and then its RSS settles.
     * With `soak_ns` a fork is watched; without, it ends after `stop_after_ns`.
     */
    bool reads_typical_rss;
    uint64_t stop_after_ns;

    uint64_t live_bytes; /* The predicted peak, over all threads. */
    const struct compiled_trace *trace; /* If the workload replays one. */
    int64_t trace_bytes; /* What that keeps resident in a worker; else 0. */
    json_t *params, *chosen, *inputs; /* As the result file has them. */
};

static inline bool benchmark_is_paced(const struct benchmark *benchmark)
{
    return benchmark->workload && benchmark->workload->pace;
}

#endif
