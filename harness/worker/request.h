/* What the driver asks of a worker. Each argument is NAME=VALUE with a plain
 * number or text; those after "--" are the allocator's settings. */
#ifndef GCBENCH_WORKER_REQUEST_H
#define GCBENCH_WORKER_REQUEST_H

#include "allocators/heap_control.h"
#include "harness/workload/workload.h"

struct request {
    const struct workload *workload; /* NULL: only describe the allocator. */
    struct workload_config config;
    const struct trace *trace;
    struct heap_options heap;
    uint64_t teams, seed;
    uint64_t warmup, iterations;
    uint64_t warmup_ns, iteration_ns; /* 0: one pass to an iteration. */
    uint64_t jitter_bytes;            /* A block to allocate first, or 0. */
    uint64_t soak_ns; /* If not 0, one iteration of this length, with vitals. */
    uint64_t counters;
};

/* Also opens the record pipe. Ends the process if it cannot comply. */
void request_parse(struct request *request, char **argv);

#endif
