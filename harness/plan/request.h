/* What the command line asks to have measured. */
#ifndef GCBENCH_PLAN_REQUEST_H
#define GCBENCH_PLAN_REQUEST_H

#include "harness/base/text.h"
#include "harness/model/result.h"
#include "harness/plan/program.h"
#include "harness/trace/trace_file.h"
#include "harness/workload/workload.h"

/* One flag and its values, as typed. */
struct axis {
    const char *name;
    struct words values;
};

struct plan_request {
    struct words workloads; /* Names, or "all". */

    /* "preset", "live", "threads" and the workloads' parameters. */
    struct axis *axes;
    size_t axis_count;

    int64_t warmup, iterations; /* UNKNOWN: by the mode and the workload. */
    int64_t warmup_ns, iteration_ns; /* UNKNOWN: by count. */
    enum mode mode;
    bool single_shot; /* --mode=ss was asked for, not just assumed. */
    uint64_t available_bytes;

    struct program *programs; /* In place of workloads, if there are any. */
    size_t program_count;
    const char *trace_name; /* As typed; or NULL. */
    const struct compiled_trace *trace;

    /* "NAME=VALUE ..." for whatever no flag has set; or NULL. */
    const char *small_sizes;
};

/* Replaces the values of an axis, adding it if need be. */
void plan_request_set(struct plan_request *request, const char *name,
                      const char *list);
const struct axis *plan_request_axis(const struct plan_request *request,
                                     const char *name);

/* The first workload named that has a pace; or NULL. */
const struct workload *plan_request_paced(const struct plan_request *request);
void plan_request_release(struct plan_request *request);

#endif
