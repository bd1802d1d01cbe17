/* What a verdict can be about: the names that --metric takes. */
#ifndef GCBENCH_ANALYSIS_CRITERIA_H
#define GCBENCH_ANALYSIS_CRITERIA_H

#include "harness/analysis/figures.h"
#include "harness/base/text.h"

/* A result's scores are numbered on from the last of these. */
enum {
    CRITERION_TIME,
    CRITERION_RSS,
    CRITERION_PAUSE,
    CRITERION_COLLECTIONS,
    CRITERION_COUNT
};
extern const char *const criterion_names[];

struct criterion {
    unsigned index;
    const char *name;
    const struct metric *metric; /* Lower is better. */
};

struct criterion criterion_at(const struct result *result, unsigned index);

/* A collector that never paused has a pause of 0, where a malloc has NaN. */
double criterion_value(struct criterion criterion, const struct fork *fork);

struct summary criterion_summary(struct criterion criterion,
                                 const struct bench_case *bench,
                                 double confidence);

/* Adds a comparison of `bench`'s work, for the caller to complete. */
struct comparison *comparison_add(struct result *result,
                                  const struct bench_case *bench,
                                  const char *metric);

/* If either side was 0 in some fork, no ratio is honest: the row gives the
 * two means instead, and true is returned. */
bool comparison_explain_zero(struct comparison *row, struct criterion criterion,
                             const struct bench_case *old,
                             const struct bench_case *new);

/* Sets one bit, 1 << index, for each name. */
bool criteria_parse(const struct result *result, const struct words *names,
                    unsigned *bits, struct error *err);

#endif
