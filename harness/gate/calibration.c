#include "harness/gate/calibration.h"

#include <gsl/gsl_sort_double.h>
#include <math.h>

#include "harness/analysis/analysis.h"

enum { LEAST_PAIRS = 3 };

static void add_noise(const struct keeper *keeper, size_t benchmark,
                      size_t metric)
{
    const struct pair_log *observed = &keeper->observed[benchmark];
    double *logs = memory_new(observed->pairs, sizeof *logs);
    for (size_t i = 0; i < observed->pairs; i++)
        logs[i] = observed->logs[i * keeper->rules.metrics + metric];
    struct result *result = keeper->session->result;
    *APPEND(result->noise, result->noise_count) = (struct noise_level){
        analysis_benchmark_name(keeper_baseline(keeper, benchmark)),
        text_copy(keeper->criteria[metric].name),
        summary_of(logs, observed->pairs, result->confidence).sd,
        (int64_t)observed->pairs};
    free(logs);
}

/* A whole pair, and an interleaved one if the gate could use those. */
static bool sample(struct keeper *keeper, size_t benchmark)
{
    struct pair_log *observed = &keeper->observed[benchmark];
    if (!keeper_run_whole(keeper, benchmark))
        return false;
    if (observed->pairs < LEAST_PAIRS || !keeper_can_slice(keeper, benchmark))
        return true;
    double time_log = keeper_run_sliced(keeper, benchmark);
    if (keeper_slices_bend(keeper, benchmark))
        observed->sliced.count = 0;
    else if (isfinite(time_log))
        *APPEND(observed->sliced.logs, observed->sliced.count) = time_log;
    return true;
}

static void add_estimates(struct keeper *keeper)
{
    struct result *result = keeper->session->result;
    for (size_t i = 0; i < keeper->rules.benchmarks; i++)
        if (keeper->observed[i].sliced.count < LEAST_PAIRS)
            keeper->observed[i].sliced.count = 0;

    double thresholds[] = {0.01, 0.02, 0.05, 0.1, 0.2, keeper->rules.threshold};
    gsl_sort(thresholds, 1, COUNT_OF(thresholds));
    for (size_t i = 0; i < COUNT_OF(thresholds); i++) {
        keeper->rules.threshold = thresholds[i];
        if (i == 0 || thresholds[i] != thresholds[i - 1])
            *APPEND(result->estimates, result->estimate_count) =
                calibrate_estimate(keeper->observed, &keeper->rules,
                                   keeper->session->settings->seed);
    }
}

void calibration_run(struct session *session,
                     const struct gate_request *request, int64_t rounds)
{
    struct keeper keeper;
    keeper_init(&keeper, session, request);
    size_t benchmarks = keeper.rules.benchmarks, metrics = keeper.rules.metrics;
    session->forks_planned =
        (keeper.rules.may_slice ? 4 : 2) * rounds * (int64_t)benchmarks;

    bool whole = true;
    for (int64_t round = 0; whole && round < rounds &&
                            (round < LEAST_PAIRS || keeper_may_go_on(&keeper));
         round++)
        for (size_t i = 0; whole && i < benchmarks; i++)
            whole = sample(&keeper, i);

    for (size_t i = 0; i < benchmarks * metrics; i++)
        add_noise(&keeper, i / metrics, i % metrics);
    if (whole)
        add_estimates(&keeper);
    session->result->complete = whole;
    keeper_release(&keeper);
}
