#include "harness/analysis/criteria.h"

#include <math.h>
#include <string.h>
#include <strings.h>

const char *const criterion_names[] = {
    "time", "cpu", "rss", "kept-rss", "pause", "collections", "latency", NULL};

static struct criterion time_criterion(const struct result *result)
{
    const struct metric *per_op = metric_named("ns_per_op");
    if (result->mode == MODE_SAMPLE)
        return (struct criterion){"time", metric_named("latency_mean_ns"),
                                  metric_named("latency_with_release_ns")};
    if (result->mode == MODE_THRPT)
        return (struct criterion){"time", metric_named("ops_per_second"),
                                  per_op};
    /* More threads do more work, so their passes do not compare. */
    bool is_per_op = result->mode == MODE_AVGT;
    for (size_t i = 0; i < result->case_count; i++)
        is_per_op |= result->cases[i].threads > 1;
    for (size_t i = 0; i < result->case_count; i++)
        is_per_op &= !result->cases[i].command;
    const struct metric *time = is_per_op ? per_op : metric_named("wall_ns");
    return (struct criterion){"time", time, time};
}

struct criterion criterion_named(const struct result *result, const char *name)
{
    static const char *const aliases[][2] = {{"rss", "peak_rss_bytes"},
                                             {"cpu", "cpu_ns"},
                                             {"kept-rss", "kept_rss_bytes"},
                                             {"pause", "pause_p99_ns"},
                                             {"latency", "request_p99_ns"}};
    if (strcasecmp(name, "time") == 0)
        return time_criterion(result);
    for (const struct score *at = result->scores;
         at < END_OF(result->scores, result->score_count); at++)
        if (strcasecmp(name, at->name) == 0)
            return (struct criterion){at->name, &at->value, &at->cost};
    for (size_t i = 0; i < COUNT_OF(aliases); i++)
        if (strcasecmp(name, aliases[i][0]) == 0)
            return (struct criterion){aliases[i][0],
                                      metric_named(aliases[i][1]),
                                      metric_named(aliases[i][1])};
    for (const struct metric *metric = metric_list; metric->name; metric++)
        if (strcasecmp(name, metric->name) == 0)
            return (struct criterion){metric->name, metric,
                                      metric_cost(metric)};
    return (struct criterion){0};
}

struct criterion criterion_judged(const struct result *result)
{
    struct criterion asked =
        criterion_named(result, result->metric ? result->metric : "");
    return asked.name ? asked
                      : criterion_named(result, result->score_count > 0
                                                    ? result->scores->name
                                                    : "time");
}

const struct metric *criterion_clock(const struct metric *cost,
                                     const struct bench_case *const *cases,
                                     size_t count)
{
    const struct metric *own = metric_named("own_ns");
    /* Waiting cannot be taken out of single allocations. */
    if ((cost != metric_named("wall_ns") &&
         cost != metric_named("ns_per_op")) ||
        cases[0]->schedule == SCHEDULE_FIXED)
        return cost;
    for (size_t i = 0; i < count; i++)
        for (size_t j = 0;
             cases[i]->status == STATUS_OK && j < cases[i]->fork_count; j++)
            if (isnan(metric_value(own, &cases[i]->forks[j])))
                return cost;
    return own;
}

double criterion_value(struct criterion criterion, const struct fork *fork)
{
    double value = metric_value(criterion.cost, fork);
    bool never_paused = criterion_is(criterion, "pause") && isnan(value) &&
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

bool criteria_have(const struct criteria *criteria, const char *name)
{
    for (size_t i = 0; i < criteria->count; i++)
        if (criterion_is(criteria->items[i], name))
            return true;
    return false;
}

bool criteria_parse(const struct result *result, const struct words *names,
                    struct criteria *criteria, struct error *err)
{
    for (size_t i = 0; i < names->count; i++) {
        struct criterion named = criterion_named(result, names->items[i]);
        if (!named.name)
            return error_set(
                err,
                "--metric: '%s' is not one of time, cpu, rss, "
                "kept-rss, pause, collections, latency, the name of a "
                "--score, or a key of summary in the JSON",
                names->items[i]);
        if (criteria_have(criteria, named.name))
            continue;
        if (criteria->count == MAX_CRITERIA)
            return error_set(err, "--metric: give at most %d", MAX_CRITERIA);
        size_t at = criterion_is(named, "time") ? 0 : criteria->count;
        memmove(&criteria->items[at + 1], &criteria->items[at],
                (criteria->count++ - at) * sizeof named);
        criteria->items[at] = named;
    }
    return true;
}
