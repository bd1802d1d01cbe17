/* Metrics are data: every report and export walks this table. */
#ifndef GCBENCH_MODEL_METRIC_H
#define GCBENCH_MODEL_METRIC_H

#include "harness/base/units.h"
#include "harness/model/fork.h"

enum metric_unit {
    UNIT_NS,
    UNIT_BYTES,
    UNIT_COUNT,
    UNIT_RATIO,
    UNIT_SHARE,
    UNIT_PER_SECOND,
    UNIT_BYTES_PER_SECOND
};

/* Reports make one table of each topic. */
enum metric_topic {
    TOPIC_SCORE,
    TOPIC_OWN, /* A program's own scores. */
    TOPIC_LATENCY,
    TOPIC_REQUESTS,
    TOPIC_COST,
    TOPIC_MEMORY,
    TOPIC_RELEASE,
    TOPIC_RESIZE,
    TOPIC_SHARING,
    TOPIC_COLLECTOR,
    TOPIC_RUNTIME,
    TOPIC_PAUSES,
    TOPIC_COUNTERS,
    TOPIC_COUNT
};

struct metric {
    const char *name;  /* In the result file. */
    const char *title; /* Short, for a column. */
    enum metric_unit unit;
    enum metric_topic topic;
    bool higher_is_better;
    bool show_worst; /* A table gives the worst fork, not the mean. */
    bool show_error; /* A table gives the interval too. */

    /* One of these gives the value, or NaN. `offset` names the sample that
     * they read, and `number` is a constant of theirs. */
    double (*of_iteration)(const struct metric *, const struct iteration *);
    double (*of_fork)(const struct metric *, const struct fork *);
    size_t offset;
    double number;
};

/* Up to one whose name is NULL. */
extern const struct metric metric_list[];

/* NULL if the table has none. */
const struct metric *metric_find(const char *name);

/* `name` must be in the table. */
const struct metric *metric_named(const char *name)
    __attribute__((returns_nonnull));

/* The row itself or, if higher is better, its inverse. */
const struct metric *metric_cost(const struct metric *row);

/* The mean over a fork's measured iterations, or its own figure. NaN for a
 * failed fork, and for a metric that does not apply. */
double metric_value(const struct metric *metric, const struct fork *fork);

/* The base unit, as exports spell it. */
const char *metric_unit_name(const struct metric *metric);

/* For people, with its unit. */
struct brief metric_show(const struct metric *metric, double value);

#endif
