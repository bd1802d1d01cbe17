/* What a verdict can be about: the names that --metric takes. */
#ifndef GCBENCH_ANALYSIS_CRITERIA_H
#define GCBENCH_ANALYSIS_CRITERIA_H

#include "harness/analysis/figures.h"
#include "harness/base/text.h"

enum criterion {
    CRITERION_TIME,
    CRITERION_RSS,
    CRITERION_PAUSE,
    CRITERION_COLLECTIONS,
    CRITERION_COUNT
};

extern const char *const criterion_names[];

const struct metric *criterion_metric(enum criterion criterion);

/* A collector that never paused has a pause of 0, where a malloc has NaN. */
double criterion_value(enum criterion criterion, const struct fork *fork);

struct summary criterion_summary(enum criterion criterion,
                                 const struct bench_case *bench,
                                 double confidence);

/* Adds a comparison of `bench`'s work, for the caller to complete. */
struct comparison *comparison_add(struct result *result,
                                  const struct bench_case *bench,
                                  const char *metric);

/* If either side was 0 in some fork, no ratio is honest: the row gives the
 * two means instead, and true is returned. */
bool comparison_explain_zero(struct comparison *row, enum criterion criterion,
                             const struct bench_case *old,
                             const struct bench_case *new);

/* Sets one bit, 1 << criterion, for each name. */
bool criteria_parse(const struct words *names, unsigned *bits,
                    struct error *err);

#endif
