#include "harness/analysis/criteria.h"

#include <math.h>

#include "harness/analysis/analysis.h"

#define ANY_CONFIDENCE 0.95 /* For a summary whose interval is not used. */

const char *const criterion_names[] = {"time", "rss", "pause", "collections",
                                       NULL};

struct criterion criterion_at(const struct result *result, unsigned index)
{
    static const char *const metrics[] = {"wall_ns", "peak_rss_bytes",
                                          "pause_p99_ns", "collections"};
    if (index < CRITERION_COUNT)
        return (struct criterion){index, criterion_names[index],
                                  metric_named(metrics[index])};
    const struct score *score = &result->scores[index - CRITERION_COUNT];
    return (struct criterion){index, score->name, &score->cost};
}

double criterion_value(struct criterion criterion, const struct fork *fork)
{
    double value = metric_value(criterion.metric, fork);
    bool never_paused = criterion.index == CRITERION_PAUSE && isnan(value) &&
                        metric_value(metric_named("collections"), fork) == 0;
    return never_paused ? 0 : value;
}

struct summary criterion_summary(struct criterion criterion,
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

bool comparison_explain_zero(struct comparison *row, struct criterion criterion,
                             const struct bench_case *old,
                             const struct bench_case *new)
{
    struct summary before = criterion_summary(criterion, old, ANY_CONFIDENCE),
                   after = criterion_summary(criterion, new, ANY_CONFIDENCE);
    if (before.min != 0 && after.min != 0)
        return false;
    const struct metric *metric = criterion.metric;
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

bool criteria_parse(const struct result *result, const struct words *names,
                    unsigned *bits, struct error *err)
{
    const char *known[CRITERION_COUNT + MAX_SCORES + 1] = {NULL};
    for (unsigned i = 0; i < CRITERION_COUNT + result->score_count; i++)
        known[i] = criterion_at(result, i).name;
    *bits = 0;
    for (size_t i = 0; i < names->count; i++) {
        uint64_t index;
        if (!units_parse_choice(names->items[i], known, &index, err))
            return error_prefix(err, "--metric: ");
        *bits |= 1U << index;
    }
    return true;
}
