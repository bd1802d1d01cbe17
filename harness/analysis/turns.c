#include "harness/analysis/turns.h"

#include <math.h>

#include "harness/base/text.h"
#include "harness/stats/race.h"

/* A gap that cold caches make is two to four times as wide in a check's slices.
 */
#define MOST_CHECK_GROWTH 1.5

/* Odds at which whole forks bear a gap out, or contradict interleaved runs. */
#define TELLING_ODDS 20.0
#define TOLERABLE_ODDS 0.25

enum {
    LEAST_INTERLEAVED_RUNS = 3,
    LEAST_CONFIRMING_ROUNDS = 5,
    MOST_CHECK_RUNS = 7
};

struct interleaving *interleaving_latest(const struct bench_case *holder,
                                         const struct bench_case *rival)
{
    for (size_t i = holder->interleaving_count; i-- > 0;)
        if (!holder->interleavings[i].is_check &&
            text_equal(holder->interleavings[i].rival, rival->label))
            return &holder->interleavings[i];
    return NULL;
}

struct interleaving *interleaving_check_of(const struct bench_case *holder,
                                           struct interleaving *checked)
{
    for (struct interleaving *at = checked + 1;
         at < END_OF(holder->interleavings, holder->interleaving_count); at++)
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
                      const struct metric *metric, bool is_holder)
{
    if (run->wall_ns > 0 && metric != metric_named("cpu_ns"))
        return (double)(is_holder ? run->wall_ns : run->rival_wall_ns);
    return (double)(is_holder ? run->cpu_ns : run->rival_cpu_ns);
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

struct ratio turns_ratio(const struct interleaving *interleaving,
                         const struct metric *metric, double enough)
{
    struct logs logs = turns_logs(interleaving, metric);
    struct ratio ratio = race_close_interval(
        logs.items, logs.count < LEAST_INTERLEAVED_RUNS ? 0 : logs.count,
        enough);
    free(logs.items);
    return ratio;
}

enum gap_standing turns_weigh_gap(double log_gap, struct logs check,
                                  struct logs whole)
{
    double odds = whole.count >= LEAST_CONFIRMING_ROUNDS
                      ? race_odds_of_gap(whole.items, whole.count, log_gap)
                      : 0;
    if (odds >= TELLING_ODDS * TELLING_ODDS)
        return GAP_CONFIRMED;
    if (check.count < LEAST_INTERLEAVED_RUNS)
        return GAP_NEEDS_CHECK;
    double growth = summary_of(check.items, check.count, 0.95).median / log_gap;
    if (growth < MOST_CHECK_GROWTH)
        return odds >= TOLERABLE_ODDS ? GAP_CONFIRMED : GAP_NEEDS_WHOLE_ROUNDS;
    return check.count < MOST_CHECK_RUNS ? GAP_NEEDS_CHECK
                                         : GAP_NEEDS_WHOLE_ROUNDS;
}

/* One side's time in slices, over that of its whole fork just before. */
static struct ratio slowdown_of(const struct bench_case *side,
                                const struct interleaving *interleaving,
                                const struct metric *metric, bool is_holder)
{
    struct samples sliced = {0};
    for (size_t i = 0; i < interleaving->run_count; i++) {
        const struct interleaved_run *run = &interleaving->runs[i];
        bool follows_a_fork = i == 0 || run->round != run[-1].round;
        if (follows_a_fork)
            samples_add(&sliced, run->round, time_of(run, metric, is_holder));
    }
    struct samples whole = case_samples(side, metric);
    size_t count;
    double *logs = samples_paired_logs(sliced, whole, &count);
    struct ratio slowdown = race_interval(logs, count, TELLING_ODDS);
    free(logs);
    samples_release(&sliced);
    samples_release(&whole);
    return slowdown;
}

static bool contradicts_whole_forks(const struct bench_case *holder,
                                    const struct bench_case *rival,
                                    const struct metric *metric,
                                    struct ratio sliced)
{
    struct logs logs = logs_of_cases(holder, rival, metric);
    struct ratio whole = race_interval(logs.items, logs.count, TELLING_ODDS);
    double odds = race_odds_of_gap(logs.items, logs.count, log(sliced.value));
    free(logs.items);
    /* Where whole forks are the tighter, chance alone would put it outside. */
    bool is_tighter = sliced.high / sliced.low < whole.high / whole.low;
    bool lies_outside = sliced.value < whole.low || sliced.value > whole.high;
    bool lies_apart = sliced.high < whole.low || sliced.low > whole.high;
    bool invents_a_gap = turns_show_gap(sliced) &&
                         logs.count >= LEAST_CONFIRMING_ROUNDS &&
                         odds <= 1 / TELLING_ODDS;
    return lies_apart || (is_tighter && lies_outside) || invents_a_gap;
}

const char *turns_fault(const struct bench_case *holder,
                        const struct bench_case *rival, double most_slowdown)
{
    const struct interleaving *interleaving =
        interleaving_latest(holder, rival);
    bool had_all_cpus =
        interleaving->run_count > 0 && interleaving->runs->wall_ns > 0;
    const struct metric *metric =
        metric_named(had_all_cpus ? "wall_ns" : "cpu_ns");
    /* Threads that are stopped and woken together lose a little more. */
    most_slowdown = had_all_cpus ? fmax(most_slowdown, 1.25) : most_slowdown;
    for (int is_holder = 0; is_holder < 2; is_holder++) {
        struct ratio slowdown = slowdown_of(is_holder ? holder : rival,
                                            interleaving, metric, is_holder);
        if (slowdown.low > most_slowdown)
            return "a side ran much slower in slices";
        if (had_all_cpus && slowdown.high < 1 / most_slowdown)
            return "a side waits by a clock, which runs on while it is stopped";
    }
    if (contradicts_whole_forks(
            holder, rival, metric,
            turns_ratio(interleaving, metric, TELLING_ODDS)))
        return "the ratio in slices was not that of whole forks";
    return NULL;
}
