#include "harness/gate/gatekeeper.h"

#include <math.h>

#include "harness/analysis/analysis.h"
#include "harness/analysis/criteria.h"
#include "harness/analysis/pairing.h"
#include "harness/base/clock.h"
#include "harness/process/interrupt.h"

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
        char *name = analysis_benchmark_name(keeper_baseline(keeper, i));
        json_t *prior = json_object_get(worst, name);
        gate->benchmarks[i].prior = json_number_value(
            prior
                ? prior
                : json_object_get(worst, keeper_baseline(keeper, i)->workload));
        free(name);
    }
    json_decref(worst);
}

static void add_comparison(const struct keeper *keeper, const struct gate *gate,
                           size_t benchmark, size_t metric)
{
    const struct gate_test *test =
        &gate->tests[benchmark * keeper->rules.metrics + metric];
    const struct bench_case *baseline = keeper_baseline(keeper, benchmark);
    struct ratio ratio = sequential_interval(test->seen, keeper->rules.alpha);

    struct comparison *row = comparison_add(keeper->session->result, baseline,
                                            keeper->criteria[metric].name);
    row->ratio = ratio.value;
    row->low = ratio.low;
    row->high = ratio.high;
    row->verdict = test->verdict;
    row->pairs = (int64_t)test->seen.count;
    if (keeper->criteria[metric].index == CRITERION_TIME) {
        const struct bench_case *sides[] = {baseline, baseline + 1};
        row->time = pairing_time_metric(sides, 2, NULL) ? JUDGED_OWN_TIME
                                                        : JUDGED_WALL_TIME;
        row->interleaved_pairs = gate->benchmarks[benchmark].sliced_pairs;
    }
    if (metric == 0 && baseline[1].status == STATUS_UNSUPPORTED)
        row->message = text_copy(
            "the candidate cannot run it; leave it out with --workload");
    else if (metric == 0 &&
             (case_failed(baseline) || case_failed(baseline + 1)))
        row->message = text_format(
            "the %s failed", case_failed(baseline) ? "baseline" : "candidate");
    else
        comparison_explain_zero(row, keeper->criteria[metric], baseline,
                                baseline + 1);
}

static void run_whole(struct keeper *keeper, struct gate *gate,
                      size_t benchmark)
{
    const double *logs = keeper_run_whole(keeper, benchmark);
    if (!logs)
        return;
    bool was_sliced = gate->benchmarks[benchmark].sliced_pairs > 0;
    if (was_sliced && (keeper_slices_bend(keeper, benchmark) ||
                       !keeper_can_slice(keeper, benchmark)))
        gate_forget_slices(gate, benchmark);

    int64_t start_ns = clock_now_ns();
    gate_observe(gate, benchmark, logs);
    keeper->session->result->scheduling_ns += clock_now_ns() - start_ns;
}

static void run_sliced(struct keeper *keeper, struct gate *gate,
                       size_t benchmark)
{
    double time_log = keeper_run_sliced(keeper, benchmark);
    /* A program's failure in turns ends its slices, but not its case. */
    if (keeper_slices_bend(keeper, benchmark) ||
        !keeper_can_slice(keeper, benchmark))
        gate_forget_slices(gate, benchmark);
    else if (isfinite(time_log))
        gate_observe_sliced(gate, benchmark, time_log);
}

/* There is nothing that the candidate could be worse than. */
static bool is_left_out(const struct keeper *keeper, size_t benchmark)
{
    return keeper_baseline(keeper, benchmark)->status == STATUS_UNSUPPORTED;
}

static void close_if_failed(const struct keeper *keeper, struct gate *gate,
                            size_t benchmark)
{
    const struct bench_case *baseline = keeper_baseline(keeper, benchmark);
    if (is_left_out(keeper, benchmark))
        gate_close(gate, benchmark, VERDICT_PASS);
    else if (case_failed(baseline) || baseline[1].status == STATUS_UNSUPPORTED)
        gate_close(gate, benchmark, VERDICT_INCONCLUSIVE);
    else if (case_failed(baseline + 1))
        gate_close(gate, benchmark, VERDICT_REGRESSION);
}

struct standings {
    const struct keeper *keeper;
    const struct gate *gate;
};

static void add_findings(void *context)
{
    const struct standings *standings = context;
    const struct gate_rules *rules = &standings->keeper->rules;
    for (size_t i = 0; i < rules->benchmarks * rules->metrics; i++)
        if (!is_left_out(standings->keeper, i / rules->metrics))
            add_comparison(standings->keeper, standings->gate,
                           i / rules->metrics, i % rules->metrics);
    struct result *result = standings->keeper->session->result;
    result->verdict = result->comparison_count > 0
                          ? gate_verdict(standings->gate)
                          : VERDICT_INCONCLUSIVE;
}

static void withdraw_findings(void *context)
{
    struct result *result =
        ((const struct standings *)context)->keeper->session->result;
    for (size_t i = 0; i < result->comparison_count; i++)
        shape_release(&comparison_shape, &result->comparisons[i]);
    free(result->comparisons);
    result->comparisons = NULL;
    result->comparison_count = 0;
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
    struct standings standings = {&keeper, &gate};
    session->stocktaker =
        (struct stocktaker){&standings, add_findings, withdraw_findings};
    result->scheduling_ns = 0;

    size_t next = gate_next(&gate);
    while (next != GATE_DONE && keeper_may_go_on(&keeper)) {
        bool sliced =
            gate_wants_slices(&gate, next) && keeper_can_slice(&keeper, next);
        if (sliced)
            run_sliced(&keeper, &gate, next);
        else
            run_whole(&keeper, &gate, next);

        int64_t start_ns = clock_now_ns();
        close_if_failed(&keeper, &gate, next);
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
    session->stocktaker = (struct stocktaker){0};
    add_findings(&standings);
    result->complete = !interrupt_signal();
    gate_release(&gate);
    keeper_release(&keeper);
}
