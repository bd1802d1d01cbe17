/* Durations in a fixed space: exact below 64 ns, and within 1.6% up to two
 * hours. The total and the maximum are always exact. */
#ifndef GCBENCH_BASE_HISTOGRAM_H
#define GCBENCH_BASE_HISTOGRAM_H

#include "harness/base/common.h"

enum {
    HISTOGRAM_STEP_BITS = 5,
    HISTOGRAM_STEPS = 1 << HISTOGRAM_STEP_BITS, /* Buckets per doubling. */
    HISTOGRAM_BUCKETS = 39 * HISTOGRAM_STEPS,
};

struct histogram {
    int64_t total_ns, max_ns;
    int64_t counts[HISTOGRAM_BUCKETS];
};

static inline void histogram_add(struct histogram *histogram, int64_t ns)
{
    int shift = 63 - HISTOGRAM_STEP_BITS -
                __builtin_clzll((uint64_t)ns | HISTOGRAM_STEPS);
    int64_t bucket = (int64_t)shift * HISTOGRAM_STEPS + (ns >> shift);
    histogram->counts[LESSER(bucket, HISTOGRAM_BUCKETS - 1)]++;
    histogram->total_ns += ns;
    histogram->max_ns = GREATER(histogram->max_ns, ns);
}

static inline void histogram_merge(struct histogram *sum,
                                   const struct histogram *part)
{
    for (int i = 0; i < HISTOGRAM_BUCKETS; i++)
        sum->counts[i] += part->counts[i];
    sum->total_ns += part->total_ns;
    sum->max_ns = GREATER(sum->max_ns, part->max_ns);
}

/* The middle of a bucket, but no more than the maximum seen. */
static inline int64_t histogram_value_ns(const struct histogram *histogram,
                                         int bucket)
{
    int shift = GREATER(bucket / HISTOGRAM_STEPS - 1, 0);
    int64_t lowest_ns = (int64_t)(bucket - shift * HISTOGRAM_STEPS) << shift;
    int64_t middle_ns = lowest_ns + (INT64_C(1) << shift) / 2;
    return LESSER(middle_ns, histogram->max_ns);
}

#endif
