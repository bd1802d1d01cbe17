#include "harness/analysis/criteria.h"

#include <math.h>

#include "harness/analysis/analysis.h"

#define ANY_CONFIDENCE 0.95 /* For a summary whose interval is not used. */

const char *const criterion_names[] = {"time", "rss", "pause", "collections",
                                       NULL};

const struct metric *criterion_metric(enum criterion criterion)
{
    static const char *const metrics[] = {"wall_ns", "peak_rss_bytes",
                                          "pause_p99_ns", "collections"};
    return metric_named(metrics[criterion]);
}

double criterion_value(enum criterion criterion, const struct fork *fork)
{
    double value = metric_value(criterion_metric(criterion), fork);
    bool never_paused =
        criterion == CRITERION_PAUSE && isnan(value) &&
        metric_value(criterion_metric(CRITERION_COLLECTIONS), fork) == 0;
    return never_paused ? 0 : value;
}

struct summary criterion_summary(enum criterion criterion,
                                 const struct bench_case *bench,
                                 double confidence)
{
    double *values = memory_new(bench->fork_count, sizeof *values);
    for (size_t i = 0; i < bench->fork_count; i++)
        values[i] = criterion_value(criterion, &bench->forks[i]);
    struct summary summary = summary_of(values, bench->fork_count, confidence);
    free(values);
    return summary;
}

bool comparison_explain_zero(struct comparison *row, enum criterion criterion,
                             const struct bench_case *old,
                             const struct bench_case *new)
{
    struct summary before = criterion_summary(criterion, old, ANY_CONFIDENCE),
                   after = criterion_summary(criterion, new, ANY_CONFIDENCE);
    if (before.min != 0 && after.min != 0)
        return false;
    const struct metric *metric = criterion_metric(criterion);
    row->ratio = row->low = row->high = NAN;
    row->message =
        text_format("from %s to %s", metric_show(metric, before.mean).text,
                    metric_show(metric, after.mean).text);
    return true;
}

struct comparison *comparison_add(struct result *result,
                                  const struct bench_case *bench,
                                  const char *metric)
{
    struct comparison *row = APPEND_SHAPED(
        comparison_shape, result->comparisons, result->comparison_count);
    row->workload = text_copy(bench->workload);
    row->benchmark = analysis_benchmark_name(bench);
    row->metric = text_copy(metric);
    return row;
}

bool criteria_parse(const struct words *names, unsigned *bits,
                    struct error *err)
{
    *bits = 0;
    for (size_t i = 0; i < names->count; i++) {
        uint64_t index;
        if (!units_parse_choice(names->items[i], criterion_names, &index, err))
            return error_prefix(err, "--metric: ");
        *bits |= 1U << index;
    }
    return true;
}
