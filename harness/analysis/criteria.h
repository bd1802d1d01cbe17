/* What is judged: the names that --metric takes, and the one choice of clock.
 */
#ifndef GCBENCH_ANALYSIS_CRITERIA_H
#define GCBENCH_ANALYSIS_CRITERIA_H

#include "harness/analysis/figures.h"
#include "harness/base/text.h"

/* The usual ones, up to a NULL. Any score or row of `metric_list` will do too.
 */
extern const char *const criterion_names[];

struct criterion {
    const char *name;
    const struct metric *shown;
    const struct metric
        *cost; /* The same or its inverse, so that lower is better. */
};

enum { MAX_CRITERIA = 16 };

struct criteria {
    struct criterion items[MAX_CRITERIA];
    size_t count;
};

/* Its `name` is NULL if there is none of that name. */
struct criterion criterion_named(const struct result *result, const char *name);

/* What the result ranks by: its `metric`, or else its first score, or else
 * time. */
struct criterion criterion_judged(const struct result *result);

static inline bool criterion_is(struct criterion criterion, const char *name)
{
    return text_equal(criterion.name, name);
}

/* What these cases are compared by, given a criterion's `cost`. Time is own
 * time, if they were paired closely and every fork has it. */
const struct metric *criterion_clock(const struct metric *cost,
                                     const struct bench_case *const *cases,
                                     size_t count);

/* Adds those of these names, each once, and time first. */
bool criteria_parse(const struct result *result, const struct words *names,
                    struct criteria *criteria, struct error *err);
bool criteria_have(const struct criteria *criteria, const char *name);

/* Of its cost. A collector that never paused has a pause of 0, where a malloc
 * has NaN. */
double criterion_value(struct criterion criterion, const struct fork *fork);

struct summary criterion_summary(struct criterion criterion,
                                 const struct bench_case *bench,
                                 double confidence);

#endif
