/* Time, or another figure, against memory, for the cases of one benchmark. */
#ifndef GCBENCH_ANALYSIS_FINDINGS_TRADEOFF_H
#define GCBENCH_ANALYSIS_FINDINGS_TRADEOFF_H

#include "harness/analysis/analysis.h"

struct tradeoff {
    const struct case_view *view;
    double figure, peak_rss_bytes; /* The mean, and the most of any fork. */
    bool efficient; /* No other case is both smaller and faster. */
};

/* The cases that are ok, by rising memory; the caller frees the list. */
struct tradeoff *tradeoffs_of(const struct benchmark_view *benchmark,
                              const struct metric *metric, size_t *count);

#endif
