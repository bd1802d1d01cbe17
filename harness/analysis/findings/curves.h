/* Time against heap size, as the cases of a result show it. The search asks
 * this as it goes, and a report asks again of the saved samples. */
#ifndef GCBENCH_ANALYSIS_FINDINGS_CURVES_H
#define GCBENCH_ANALYSIS_FINDINGS_CURVES_H

#include "harness/analysis/criteria.h"
#include "harness/analysis/figures.h"

/* What the search has shown of one collector. */
struct heap_bounds {
    const struct bench_case *too_small; /* The largest that failed; or NULL. */
    const struct bench_case
        *least;         /* The smallest above it that ran; or NULL. */
    int64_t step_bytes; /* To which the search finds the least. */
    bool is_narrow;     /* They are no more than a step apart. */
};

/* The heaps of a collector are multiples of this. */
int64_t heap_step_bytes(int64_t live_bytes);

struct heap_bounds heap_bounds_of(const struct result *result,
                                  const char *label);

struct curve_point {
    const struct bench_case *bench;
    struct summary wall, cpu; /* Empty unless the case is ok. */
    struct summary time;      /* The same, by the curves' clock. */

    /* Over the least time that any case spent outside its pauses. That still
     * holds some cost of allocating, so each is a lower bound. */
    double overhead_wall, overhead_cpu;
};

struct curve {
    const char *label;
    struct heap_bounds bounds;
    struct curve_point *points; /* By rising heap. */
    size_t point_count;
};

struct curves {
    struct criterion judged;
    const struct metric
        *clock; /* Own time if every point has it, as in a race. */
    struct curve *items;
    size_t count;
    struct curve
        unsized; /* Mallocs, and collectors that ran as they were given. */
};

/* What is judged, with time by that clock. */
struct criterion curves_criterion(const struct result *result);

/* `result` must outlive them, and stay as it is. */
void curves_init(struct curves *curves, const struct result *result);
void curves_release(struct curves *curves);

#endif
