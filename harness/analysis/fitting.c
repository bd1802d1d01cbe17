#include "harness/analysis/fitting.h"

#include <math.h>

/* The variance of one side's logarithm, pooled over pairs. It only weighs
 * rounds against turns. */
struct pool {
    double squares, degrees;
};

static void pool_add(struct pool *pool, struct logs logs)
{
    struct summary summary = summary_of(logs.items, logs.count, 0.95);
    if (summary.n > 1) {
        pool->squares += summary.sd * summary.sd / 2 * (double)(summary.n - 1);
        pool->degrees += (double)(summary.n - 1);
    }
    free(logs.items);
}

/* Until there are samples, a shared machine's usual deviation stands in. */
static struct pool pool_from(double usual_deviation)
{
    return (struct pool){2 * usual_deviation * usual_deviation, 2};
}

/* Calls `visit` with the logarithms of each round, in order. */
static void each_round(const struct bench_case *const *cases, size_t count,
                       const struct metric *metric,
                       void (*visit)(void *context, const size_t *members,
                                     const double *logs, size_t count),
                       void *context)
{
    size_t *next = memory_new(count, sizeof *next),
           *members = memory_new(count, sizeof *members);
    double *logs = memory_new(count, sizeof *logs);
    for (int64_t round = 0, later; round < INT64_MAX; round = later) {
        size_t present = 0;
        later = INT64_MAX;
        for (size_t i = 0; i < count; i++) {
            const struct bench_case *bench = cases[i];
            if (next[i] < bench->fork_count &&
                bench->forks[next[i]].round == round) {
                logs[present] =
                    log(metric_value(metric, &bench->forks[next[i]++]));
                members[present] = i;
                present +=
                    bench->status == STATUS_OK && isfinite(logs[present]);
            }
            if (next[i] < bench->fork_count)
                later = LESSER(later, bench->forks[next[i]].round);
        }
        if (present > 0)
            visit(context, members, logs, present);
    }
    free(next);
    free(members);
    free(logs);
}

struct progress {
    struct fitting fitting;
    struct pool whole;
    double rounds;
};

static void add_round(void *context, const size_t *members, const double *logs,
                      size_t count)
{
    struct progress *progress = context;
    effects_add_block(&progress->fitting.effects, members, logs, count,
                      progress->whole.squares / progress->whole.degrees);
    progress->rounds++;
}

static void add_level(void *context, const size_t *members, const double *logs,
                      size_t count)
{
    struct progress *progress = context;
    for (size_t i = 0; i < count; i++)
        progress->fitting.log_level +=
            (logs[i] -
             gsl_vector_get(progress->fitting.effects.values, members[i])) /
            (double)count / progress->rounds;
}

static void add_turns(struct effects *effects, const size_t pair[2],
                      const struct interleaving *runs,
                      const struct metric *metric)
{
    struct pool pool = pool_from(0.025);
    pool_add(&pool, turns_logs(runs, metric));
    struct logs logs = turns_logs(runs, metric);
    for (size_t i = 0; i < logs.count; i++)
        effects_add_block(effects, pair, (double[]){logs.items[i], 0}, 2,
                          pool.squares / pool.degrees);
    free(logs.items);
}

struct fitting fitting_of(const struct bench_case *const *cases, size_t count,
                          const struct metric *metric,
                          const struct pairing *pairings)
{
    struct progress progress = {{effects_new(count)}, pool_from(0.1)};
    for (size_t i = 1; i < count; i++)
        pool_add(&progress.whole,
                 logs_of_cases(cases[i], cases[i - 1], metric));
    each_round(cases, count, metric, add_round, &progress);
    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; cases[i]->interleaving_count > 0 && j < count; j++)
            if (!pairings || pairings[i * count + j].interleaved)
                add_turns(&progress.fitting.effects, (size_t[]){i, j},
                          interleaving_latest(cases[i], cases[j]), metric);
    effects_solve(&progress.fitting.effects);
    each_round(cases, count, metric, add_level, &progress);
    return progress.fitting;
}
