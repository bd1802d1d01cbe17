/* Settles every constant of one benchmark: the workload's defaults, then a
 * preset, then flags, then --live; and refuses a benchmark that cannot run
 * here. */
#ifndef GCBENCH_PLAN_SIZING_H
#define GCBENCH_PLAN_SIZING_H

#include "harness/plan/benchmark.h"
#include "harness/plan/request.h"

/* `choices` holds "NAME=VALUE" for each axis that applies. The benchmark owns
 * its JSON members even after a failure. */
bool sizing_make_benchmark(struct benchmark *benchmark,
                           const struct workload *workload,
                           const struct words *choices,
                           const struct plan_request *request,
                           struct error *err);

/* For a run in which every allocator is a collector, which needs room beyond
 * its live data. Refuses a benchmark that leaves none. */
bool sizing_check_collector_room(const struct benchmark *benchmark,
                                 uint64_t available_bytes, struct error *err);

#endif
