#include "harness/analysis/turns.h"

#include <math.h>

#include "harness/base/text.h"

/* Of a side in turns, beside its whole forks. */
#define MOST_SLOWDOWN 1.25

struct interleaving *interleaving_latest(const struct bench_case *owner,
                                         const struct bench_case *rival)
{
    for (size_t i = owner->interleaving_count; i-- > 0;)
        if (!owner->interleavings[i].is_check &&
            text_equal(owner->interleavings[i].rival, rival->label))
            return &owner->interleavings[i];
    return NULL;
}

struct interleaving *interleaving_check_of(const struct bench_case *owner,
                                           struct interleaving *checked)
{
    for (struct interleaving *at = checked + 1;
         at < END_OF(owner->interleavings, owner->interleaving_count); at++)
        if (text_equal(at->rival, checked->rival))
            return at->is_check ? at : NULL;
    return NULL;
}

bool turns_can_judge(const struct metric *metric)
{
    return metric == metric_named("own_ns") ||
           metric == metric_named("wall_ns") ||
           metric == metric_named("ns_per_op") ||
           metric == metric_named("cpu_ns");
}

/* On one CPU, CPU time stands for time. */
static double time_of(const struct interleaved_run *run,
                      const struct metric *metric, bool is_owner)
{
    if (run->wall_ns > 0 && metric != metric_named("cpu_ns"))
        return (double)(is_owner ? run->wall_ns : run->rival_wall_ns);
    return (double)(is_owner ? run->cpu_ns : run->rival_cpu_ns);
}

double turns_log_of_run(const struct interleaved_run *run,
                        const struct metric *metric)
{
    return log(time_of(run, metric, true) / time_of(run, metric, false));
}

struct logs turns_logs(const struct interleaving *interleaving,
                       const struct metric *metric)
{
    size_t count =
        interleaving && !interleaving->set_aside && turns_can_judge(metric)
            ? interleaving->run_count
            : 0;
    struct logs logs = {memory_new(count, sizeof *logs.items), count};
    for (size_t i = 0; i < count; i++)
        logs.items[i] = turns_log_of_run(&interleaving->runs[i], metric);
    race_limit_outliers(logs.items, count);
    return logs;
}

struct gap turns_gap(const struct bench_case *first,
                     const struct bench_case *second,
                     const struct metric *metric)
{
    struct interleaving *runs = interleaving_latest(first, second);
    if (!runs && interleaving_latest(second, first))
        return race_inverse_gap(turns_gap(second, first, metric));
    struct logs logs = turns_logs(runs, metric),
                check = turns_logs(
                    runs ? interleaving_check_of(first, runs) : NULL, metric);
    double mean = summary_of(logs.items, logs.count, 0).mean;
    /* The check is no part of the mean, but it shows the noise too. */
    struct spread checked = {0, (double)check.count};
    for (size_t i = 0; i < check.count; i++)
        checked.squares += pow(check.items[i] - mean, 2);
    struct gap gap = race_gap(logs.items, logs.count, checked);
    gap.bias = check.count == 0
                   ? fmax(fmin(mean, TURNS_BIAS), -TURNS_BIAS)
                   : (summary_median(check.items, check.count) - mean) /
                         (TURNS_CHECK_DIVISOR - 1);
    free(logs.items);
    free(check.items);
    return gap;
}

static struct ratio interval_of(struct logs logs)
{
    struct gap gap = race_gap(logs.items, logs.count, (struct spread){0});
    free(logs.items);
    return race_interval(gap, 0.95);
}

/* One side's time in turns, over that of its whole fork just before. */
static struct ratio slowdown_of(const struct bench_case *side,
                                const struct interleaving *interleaving,
                                const struct metric *metric, bool is_owner)
{
    struct samples in_turns = {0}, whole = case_samples(side, metric);
    for (size_t i = 0; i < interleaving->run_count; i++) {
        const struct interleaved_run *run = &interleaving->runs[i];
        if (i == 0 || run->round != run[-1].round)
            samples_add(&in_turns, run->round, time_of(run, metric, is_owner));
    }
    struct logs logs;
    logs.items = samples_paired_logs(in_turns, whole, &logs.count);
    samples_release(&in_turns);
    samples_release(&whole);
    return interval_of(logs);
}

const char *turns_fault(const struct bench_case *owner,
                        const struct bench_case *rival)
{
    const struct interleaving *runs = interleaving_latest(owner, rival);
    bool had_all_cpus = runs->run_count > 0 && runs->runs->wall_ns > 0;
    const struct metric *metric =
        metric_named(had_all_cpus ? "wall_ns" : "cpu_ns");
    for (int is_owner = 0; is_owner < 2; is_owner++) {
        struct ratio slowdown =
            slowdown_of(is_owner ? owner : rival, runs, metric, is_owner);
        if (slowdown.low > MOST_SLOWDOWN)
            return "a side ran much slower in turns";
        if (had_all_cpus && slowdown.high < 1 / MOST_SLOWDOWN)
            return "a side waits by a clock, which runs on while it is stopped";
    }
    struct ratio whole = interval_of(logs_of_cases(owner, rival, metric)),
                 in_turns = interval_of(turns_logs(runs, metric));
    return fabs(log(whole.value / in_turns.value)) >
                   hypot(log(whole.high / whole.value),
                         log(in_turns.high / in_turns.value))
               ? "the ratio in turns was not that of whole forks"
               : NULL;
}
