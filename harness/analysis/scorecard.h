/* Every allocator against the best of each benchmark, by one metric. */
#ifndef GCBENCH_ANALYSIS_SCORECARD_H
#define GCBENCH_ANALYSIS_SCORECARD_H

#include "harness/analysis/analysis.h"

struct scorecard_entry {
    const char *label;
    double geometric_mean; /* NaN unless it has a figure for every benchmark. */
    size_t missing;        /* Benchmarks for which it has none. */
    double worst;
    const struct benchmark_view *worst_benchmark;
    struct standing overall; /* Over the suite, against the best there. */
};

struct scorecard {
    struct scorecard_entry *entries; /* As in each benchmark's cases. */
    size_t entry_count;
    const struct analysis *analysis;
    const struct metric *metric;
    struct answer *answers; /* For each benchmark. */
    size_t benchmark_count;
    size_t ranked_count, tied_count; /* Of those that finished every one. */
};

/* Whether several workloads ran on the same two or more allocators, not
 * counting the pool. */
bool scorecard_applies(const struct analysis *analysis);

void scorecard_init(struct scorecard *card, const struct analysis *analysis,
                    const struct metric *metric);

/* The geometric mean, over the suite, of the ratios of two entries. */
struct ratio scorecard_ratio(const struct scorecard *card, size_t top,
                             size_t bottom);
void scorecard_release(struct scorecard *card);

#endif
