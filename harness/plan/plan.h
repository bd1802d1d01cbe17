/* From what was asked for to benchmarks: the cross product of every sweep. */
#ifndef GCBENCH_PLAN_PLAN_H
#define GCBENCH_PLAN_PLAN_H

#include "harness/plan/benchmark.h"
#include "harness/plan/request.h"

enum { PLAN_MAX_CASES = 10000 };

struct plan {
    struct benchmark *benchmarks;
    size_t benchmark_count;
};

/* The caller releases `plan` even after a failure. */
bool plan_build(struct plan *plan, const struct plan_request *request,
                struct error *err);

/* Adds a copy of a benchmark, for the caller to tell apart by its `params` and
 * `chosen`. */
void plan_add_variant(struct plan *plan, size_t index);
void plan_release(struct plan *plan);

bool plan_check_size(double cases, struct error *err);

#endif
