/* What the judging commands add to a result. Members are named as in the
 * result file, and findings.c says what each means. */
#ifndef GCBENCH_MODEL_FINDINGS_H
#define GCBENCH_MODEL_FINDINGS_H

#include "harness/model/shape.h"

enum verdict {
    VERDICT_NONE,
    VERDICT_PASS,
    VERDICT_INCONCLUSIVE,
    VERDICT_REGRESSION
};
extern const char *const verdict_names[];

struct comparison {
    char *workload, *benchmark, *allocator, *metric;
    double ratio, low, high;
    enum verdict verdict;
    bool advisory;
    int64_t pairs;
    char *message;
};

struct unmatched {
    char *name, *reason;
};

extern const struct shape comparison_shape, unmatched_shape;

#endif
