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
};

struct scorecard {
    struct scorecard_entry *entries; /* As in each benchmark's cases. */
    size_t entry_count;
    const struct analysis *analysis;
    const struct metric *metric;
    const struct benchmark_view **benchmarks; /* Those that count. */
    struct answer *answers;                   /* For each of them. */
    size_t benchmark_count;
    struct answer overall; /* It ranks those that finished every one. */
};

/* The only malloc that the benchmark's program can run on, or NULL. Such a
 * program compares nothing, so it does not count. */
const char *scorecard_needed_library(const struct benchmark_view *benchmark);

/* Whether several workloads ran on the same two or more allocators, not
 * counting the pool. */
bool scorecard_applies(const struct analysis *analysis);

void scorecard_init(struct scorecard *card, const struct analysis *analysis,
                    const struct metric *metric);

void scorecard_release(struct scorecard *card);

#endif
