#include "harness/gate/pairs.h"

#include <math.h>

#include "harness/analysis/figures.h"
#include "harness/analysis/pairing.h"
#include "harness/process/interrupt.h"

/* Stands for 0 in a ratio. Collections are a mean over passes, so any real
 * count, however small, must lie well above it. */
#define NEXT_TO_NONE 1e-9
/* Sides whose peaks differ by more than this do not use the caches alike. */
#define MOST_TWIN_RSS_RATIO 1.1

void keeper_init(struct keeper *keeper, struct session *session,
                 const struct gate_request *request)
{
    *keeper =
        (struct keeper){session, request->rules, request->max_time_ns,
                        interleave_rules_for_twins(request->interleaving)};
    /* What CPU time misses must be small beside the threshold. */
    keeper->slices.most_waiting =
        fmin(keeper->slices.most_waiting, request->rules.threshold / 4);

    keeper->rules.benchmarks = session->result->case_count / 2;
    keeper->rules.metrics = 0;
    for (unsigned i = 0; i < CRITERION_COUNT + session->result->score_count;
         i++)
        if (request->criteria & 1U << i)
            keeper->criteria[keeper->rules.metrics++] =
                criterion_at(session->result, i);
    keeper->rules.may_slice =
        request->interleaving.on && keeper->criteria[0].index == CRITERION_TIME;
    keeper->observed =
        memory_new(keeper->rules.benchmarks, sizeof *keeper->observed);
    session->time_limit_ns = request->max_time_ns;
    session->uneven_rounds = true;
}

void keeper_release(struct keeper *keeper)
{
    for (size_t i = 0; i < keeper->rules.benchmarks; i++) {
        free(keeper->observed[i].logs);
        free(keeper->observed[i].sliced.logs);
    }
    free(keeper->observed);
}

bool keeper_may_go_on(const struct keeper *keeper)
{
    return !interrupt_signal() &&
           session_elapsed_ns(keeper->session) < keeper->max_time_ns;
}

const struct bench_case *keeper_baseline(const struct keeper *keeper,
                                         size_t benchmark)
{
    return &keeper->session->result->cases[2 * benchmark];
}

static double log_ratio(struct criterion criterion, const struct fork *baseline,
                        const struct fork *candidate)
{
    const struct metric *own = metric_named("own_ns");
    double own_ratio =
        metric_value(own, candidate) / metric_value(own, baseline);
    if (criterion.index == CRITERION_TIME && isfinite(log(own_ratio)))
        return log(own_ratio);
    return log(fmax(criterion_value(criterion, candidate), NEXT_TO_NONE) /
               fmax(criterion_value(criterion, baseline), NEXT_TO_NONE));
}

const double *keeper_run_whole(struct keeper *keeper, size_t benchmark)
{
    struct pair_log *observed = &keeper->observed[benchmark];
    size_t pair[] = {2 * benchmark, 2 * benchmark + 1};
    size_t metrics = keeper->rules.metrics;
    const struct bench_case *sides = keeper_baseline(keeper, benchmark);
    if (!session_run_round(keeper->session, pair, 2, (int64_t)observed->pairs,
                           false) ||
        case_failed(&sides[0]) || case_failed(&sides[1]))
        return NULL;

    const struct fork *baseline = &sides[0].forks[observed->pairs];
    const struct fork *candidate = &sides[1].forks[observed->pairs];
    observed->elapsed_ns +=
        (double)(baseline->elapsed_ns + candidate->elapsed_ns);
    observed->logs =
        memory_grow(observed->logs, observed->pairs, metrics * sizeof(double));
    double *logs = observed->logs + metrics * observed->pairs++;
    for (size_t i = 0; i < metrics; i++)
        logs[i] = log_ratio(keeper->criteria[i], baseline, candidate);
    return logs;
}

/* Slices bend the ratio of two different allocators by more than a gate's
 * threshold may be. */
static bool are_twins(const struct keeper *keeper, size_t benchmark)
{
    const struct session_case *sides = &keeper->session->cases[2 * benchmark];
    const struct allocator *baseline = sides[0].allocator,
                           *candidate = sides[1].allocator;
    if (baseline->spec.known->backend != candidate->spec.known->backend)
        return false;
    if (baseline->family && candidate->family &&
        !text_equal(baseline->family, candidate->family))
        return false;
    const struct bench_case *cases = keeper_baseline(keeper, benchmark);
    double rss_ratio = ratio_of_cases(&cases[0], &cases[1],
                                      metric_named("peak_rss_bytes"), 0.95)
                           .value;
    return fabs(log(rss_ratio)) <= log(MOST_TWIN_RSS_RATIO);
}

bool keeper_can_slice(const struct keeper *keeper, size_t benchmark)
{
    size_t pair[] = {2 * benchmark, 2 * benchmark + 1};
    return keeper->rules.may_slice && are_twins(keeper, benchmark) &&
           !interleave_obstacle(keeper->session, pair, &keeper->slices);
}

double keeper_run_sliced(struct keeper *keeper, size_t benchmark)
{
    size_t pair[] = {2 * benchmark, 2 * benchmark + 1};
    const struct interleaved_run *run =
        interleave_run(keeper->session, pair, &keeper->slices);
    return run ? log((double)run->rival_cpu_ns / (double)run->cpu_ns) : NAN;
}

bool keeper_slices_bend(struct keeper *keeper, size_t benchmark)
{
    size_t pair[] = {2 * benchmark, 2 * benchmark + 1};
    return interleave_check(keeper->session, pair, &keeper->slices);
}
