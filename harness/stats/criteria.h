/* What a verdict can be about: the names that --metric takes. */
#ifndef GCBENCH_STATS_CRITERIA_H
#define GCBENCH_STATS_CRITERIA_H

#include "harness/base/text.h"
#include "harness/model/metric.h"
#include "harness/model/result.h"

enum criterion {
    CRITERION_TIME,
    CRITERION_RSS,
    CRITERION_PAUSE,
    CRITERION_COLLECTIONS,
    CRITERION_COUNT
};

extern const char *const criterion_names[];

const struct metric *criterion_metric(enum criterion criterion);

/* Adds a comparison of `bench`'s work, for the caller to complete. */
struct comparison *comparison_add(struct result *result,
                                  const struct bench_case *bench,
                                  const char *metric);

/* Sets one bit, 1 << criterion, for each name. */
bool criteria_parse(const struct words *names, unsigned *bits,
                    struct error *err);

#endif
