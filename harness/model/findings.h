/* What the judging commands add to a result. Members are named as in the
 * result file, and findings.c says what each means. */
#ifndef GCBENCH_MODEL_FINDINGS_H
#define GCBENCH_MODEL_FINDINGS_H

#include "harness/model/fork.h"
#include "harness/model/shape.h"

enum verdict {
    VERDICT_NONE,
    VERDICT_PASS,
    VERDICT_INCONCLUSIVE,
    VERDICT_REGRESSION
};
extern const char *const verdict_names[];

enum judged_time {
    JUDGED_UNKNOWN,
    JUDGED_OWN_TIME,
    JUDGED_WALL_TIME,
    JUDGED_CPU_TIME
};

struct comparison {
    char *workload, *benchmark, *allocator, *metric;
    double ratio, low, high, baseline, candidate;
    enum verdict verdict;
    bool advisory;
    int64_t pairs, interleaved_pairs;
    enum judged_time time;
    char *message;
};

struct unmatched {
    char *name, *reason;
};

enum diagnosis_verdict {
    DIAGNOSIS_STABLE,
    DIAGNOSIS_PROGRAM_LEAK,
    DIAGNOSIS_ALLOCATOR_GROWTH,
    DIAGNOSIS_INCONCLUSIVE
};
extern const char *const diagnosis_names[];

enum growing_part {
    GROWING_UNSAID,
    GROWING_RSS,
    GROWING_LIVE,
    GROWING_HOLES,
    GROWING_IDLE,
    GROWING_OWN_MAPS,
    GROWING_STACKS
};

struct diagnosis {
    enum diagnosis_verdict verdict;
    char *message, *holder;
    char *remark;
    enum growing_part part;
    double growth_bytes_per_second, low, high, rss_growth_bytes_per_second;
    struct memory_parts *start, *end;
    int64_t limit_bytes, until_limit_ns;
    struct site *sites;
    size_t site_count;
    int64_t more_sites;
};

static inline bool diagnosis_is_alarm(const struct diagnosis *diagnosis)
{
    return diagnosis->verdict == DIAGNOSIS_PROGRAM_LEAK ||
           diagnosis->verdict == DIAGNOSIS_ALLOCATOR_GROWTH;
}

struct tuning {
    int64_t budget_bytes, max_pause_ns, smallest_heap_bytes,
        smallest_budget_bytes;
    char *smallest_spec, *best_malloc;
};

enum step_kind { STEP_ENV, STEP_CALL, STEP_FLAGS, STEP_NOTE };

struct step {
    enum step_kind kind;
    char *text;
};

struct recommendation {
    char *spec, *baseline, *runner_up;
    double speedup, low, high;
    int64_t peak_rss_bytes;
    struct step *steps;
    size_t step_count;
};

struct noise_level {
    char *benchmark, *metric;
    double deviation;
    int64_t pairs;
};

struct estimate {
    double threshold;
    int64_t time_ns, pairs;
    double pass_share;
};

extern const struct shape noise_level_shape, estimate_shape, comparison_shape,
    unmatched_shape, diagnosis_shape, tuning_shape, recommendation_shape;

#endif
