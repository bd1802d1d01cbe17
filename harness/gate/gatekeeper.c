#include "harness/gate/gatekeeper.h"

#include <gsl/gsl_sort_double.h>
#include <math.h>

#include "harness/analysis/analysis.h"
#include "harness/analysis/criteria.h"
#include "harness/base/clock.h"
#include "harness/process/interrupt.h"
#include "harness/stats/calibrate.h"

/* Stands for 0 in a ratio. Collections are a mean over passes, so any real
 * count, however small, must lie well above it. */
#define NEXT_TO_NONE 1e-9

struct keeper {
    struct session *session;
    struct gate_rules rules;
    int64_t max_time_ns;
    enum criterion criteria[CRITERION_COUNT];
    const struct metric *cpu_time;
    struct pair_log *observed; /* For each benchmark. */
};

static void keeper_init(struct keeper *keeper, struct session *session,
                        const struct gate_request *request)
{
    *keeper = (struct keeper){session, request->rules, request->max_time_ns,
                              .cpu_time = metric_named("cpu_ns")};
    keeper->rules.benchmarks = session->result->case_count / 2;
    keeper->rules.metrics = 0;
    for (enum criterion criterion = 0; criterion < CRITERION_COUNT; criterion++)
        if (request->criteria & 1U << criterion)
            keeper->criteria[keeper->rules.metrics++] = criterion;
    keeper->observed =
        memory_new(keeper->rules.benchmarks, sizeof *keeper->observed);
    session->time_limit_ns = request->max_time_ns;
    session->uneven_rounds = true;
}

static void keeper_release(struct keeper *keeper)
{
    for (size_t i = 0; i < keeper->rules.benchmarks; i++)
        free(keeper->observed[i].logs);
    free(keeper->observed);
}

static bool may_go_on(const struct keeper *keeper)
{
    return !interrupt_signal() &&
           session_elapsed_ns(keeper->session) < keeper->max_time_ns;
}

static const struct bench_case *baseline_of(const struct keeper *keeper,
                                            size_t benchmark)
{
    return &keeper->session->result->cases[2 * benchmark];
}

static double log_ratio(const struct keeper *keeper, size_t index,
                        const struct fork *baseline,
                        const struct fork *candidate)
{
    enum criterion criterion = keeper->criteria[index];
    /* CPU time is steadier, but with more threads it is not the time taken. */
    if (criterion == CRITERION_TIME && baseline->threads == 1 &&
        candidate->threads == 1)
        return log(
            fmax(metric_value(keeper->cpu_time, candidate), NEXT_TO_NONE) /
            fmax(metric_value(keeper->cpu_time, baseline), NEXT_TO_NONE));
    return log(fmax(criterion_value(criterion, candidate), NEXT_TO_NONE) /
               fmax(criterion_value(criterion, baseline), NEXT_TO_NONE));
}

/* Both sides always run, in an order that a coin decides. Returns the pair's
 * log ratios, or NULL if a side did not finish. */
static const double *run_pair(struct keeper *keeper, size_t benchmark)
{
    struct pair_log *observed = &keeper->observed[benchmark];
    size_t pair[] = {2 * benchmark, 2 * benchmark + 1},
           metrics = keeper->rules.metrics;
    const struct bench_case *sides = baseline_of(keeper, benchmark);
    if (!session_run_round(keeper->session, pair, 2, (int64_t)observed->pairs,
                           false) ||
        case_failed(&sides[0]) || case_failed(&sides[1]))
        return NULL;
    const struct fork *baseline = &sides[0].forks[observed->pairs],
                      *candidate = &sides[1].forks[observed->pairs];
    observed->elapsed_ns +=
        (double)(baseline->elapsed_ns + candidate->elapsed_ns);
    observed->logs =
        memory_grow(observed->logs, observed->pairs, metrics * sizeof(double));
    double *logs = observed->logs + metrics * observed->pairs++;
    for (size_t i = 0; i < metrics; i++)
        logs[i] = log_ratio(keeper, i, baseline, candidate);
    return logs;
}

/* The first `pairs` log ratios of one metric; the caller frees them. */
static double *logs_of_metric(const struct keeper *keeper, size_t benchmark,
                              size_t metric, size_t pairs)
{
    double *logs = memory_new(pairs, sizeof *logs);
    for (size_t i = 0; i < pairs; i++)
        logs[i] = keeper->observed[benchmark]
                      .logs[i * keeper->rules.metrics + metric];
    return logs;
}

static void apply_history(struct gate *gate, const struct keeper *keeper,
                          const struct result *history)
{
    json_t *worst = json_object();
    for (size_t i = 0; history && i < history->comparison_count; i++) {
        const struct comparison *row = &history->comparisons[i];
        const char *name = row->benchmark ? row->benchmark : row->workload;
        /* Any regression first, and then by ratio. */
        double prior = (row->verdict == VERDICT_REGRESSION ? 1000 : 0) +
                       (row->ratio > 0 ? log(row->ratio) : 0);
        json_t *earlier = json_object_get(worst, name);
        json_object_set_new(
            worst, name,
            json_real(earlier ? fmax(prior, json_number_value(earlier))
                              : prior));
    }
    for (size_t i = 0; i < keeper->rules.benchmarks; i++) {
        char *name = analysis_benchmark_name(baseline_of(keeper, i));
        json_t *prior = json_object_get(worst, name);
        gate->benchmarks[i].prior = json_number_value(
            prior ? prior
                  : json_object_get(worst, baseline_of(keeper, i)->workload));
        free(name);
    }
    json_decref(worst);
}

static void add_comparison(const struct keeper *keeper, const struct gate *gate,
                           size_t benchmark, size_t metric)
{
    const struct gate_test *test =
        &gate->tests[benchmark * keeper->rules.metrics + metric];
    const struct bench_case *baseline = baseline_of(keeper, benchmark);
    double *logs =
        logs_of_metric(keeper, benchmark, metric, (size_t)test->pairs);
    struct ratio ratio =
        sequential_interval(logs, (size_t)test->pairs, keeper->rules.alpha);
    free(logs);

    struct comparison *row =
        comparison_add(keeper->session->result, baseline,
                       criterion_names[keeper->criteria[metric]]);
    row->ratio = ratio.value;
    row->low = ratio.low;
    row->high = ratio.high;
    row->verdict = test->verdict;
    row->pairs = test->pairs;
    if (metric == 0 && (case_failed(baseline) || case_failed(baseline + 1)))
        row->message = text_format(
            "the %s failed", case_failed(baseline) ? "baseline" : "candidate");
    else
        comparison_explain_zero(row, keeper->criteria[metric], baseline,
                                baseline + 1);
}

void gatekeeper_judge(struct session *session,
                      const struct gate_request *request)
{
    struct result *result = session->result;
    struct keeper keeper;
    struct gate gate;
    keeper_init(&keeper, session, request);
    gate_init(&gate, &keeper.rules);
    apply_history(&gate, &keeper, request->history);
    result->threshold = keeper.rules.threshold;
    result->verdict =
        VERDICT_INCONCLUSIVE; /* Until the end, should it be killed. */
    result->scheduling_ns = 0;

    size_t next = gate_next(&gate);
    while (next != GATE_DONE && may_go_on(&keeper)) {
        const double *logs = run_pair(&keeper, next);
        const struct bench_case *baseline = baseline_of(&keeper, next);
        int64_t start_ns = clock_now_ns();
        if (logs)
            gate_observe(&gate, next, logs);
        else if (case_failed(baseline) || case_failed(baseline + 1))
            gate_close(&gate, next,
                       case_failed(baseline) ? VERDICT_INCONCLUSIVE
                                             : VERDICT_REGRESSION);
        next = gate_next(&gate);
        result->scheduling_ns += clock_now_ns() - start_ns;
    }
    if (next != GATE_DONE && !interrupt_signal())
        result_warn(result, "max-time",
                    "--max-time ran out with comparisons undecided%s",
                    gate.regressed
                        ? ", though the verdict was known; --fail-fast stops "
                          "at the first regression"
                        : "; raise it or --threshold. gate --calibrate shows "
                          "what each threshold needs");
    for (size_t i = 0; i < keeper.rules.benchmarks * keeper.rules.metrics; i++)
        add_comparison(&keeper, &gate, i / keeper.rules.metrics,
                       i % keeper.rules.metrics);
    result->verdict = gate_verdict(&gate);
    result->complete = !interrupt_signal();
    gate_release(&gate);
    keeper_release(&keeper);
}

static void add_noise(const struct keeper *keeper, size_t benchmark,
                      size_t metric)
{
    size_t pairs = keeper->observed[benchmark].pairs;
    double *logs = logs_of_metric(keeper, benchmark, metric, pairs);
    struct result *result = keeper->session->result;
    *APPEND(result->noise, result->noise_count) = (struct noise_level){
        analysis_benchmark_name(baseline_of(keeper, benchmark)),
        text_copy(criterion_names[keeper->criteria[metric]]),
        summary_of(logs, pairs, result->confidence).sd, (int64_t)pairs};
    free(logs);
}

void gatekeeper_calibrate(struct session *session,
                          const struct gate_request *request, int64_t rounds)
{
    enum { LEAST_PAIRS = 3 };
    struct result *result = session->result;
    struct keeper keeper;
    keeper_init(&keeper, session, request);
    size_t benchmarks = keeper.rules.benchmarks;
    session->forks_planned = 2 * rounds * (int64_t)benchmarks;
    bool whole = true;
    for (int64_t round = 0;
         whole && round < rounds && (round < LEAST_PAIRS || may_go_on(&keeper));
         round++)
        for (size_t i = 0; whole && i < benchmarks; i++)
            whole = run_pair(&keeper, i) != NULL;
    for (size_t i = 0; i < benchmarks * keeper.rules.metrics; i++)
        add_noise(&keeper, i / keeper.rules.metrics, i % keeper.rules.metrics);

    double thresholds[] = {0.01, 0.02, 0.05,
                           0.1,  0.2,  request->rules.threshold};
    gsl_sort(thresholds, 1, COUNT_OF(thresholds));
    for (size_t i = 0; whole && i < COUNT_OF(thresholds); i++) {
        keeper.rules.threshold = thresholds[i];
        if (i == 0 || thresholds[i] != thresholds[i - 1])
            *APPEND(result->estimates, result->estimate_count) =
                calibrate_estimate(keeper.observed, &keeper.rules,
                                   session->settings->seed);
    }
    result->complete = whole;
    keeper_release(&keeper);
}
