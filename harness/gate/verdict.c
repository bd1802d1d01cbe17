#include "harness/gate/verdict.h"

#include <math.h>

#include "harness/analysis/analysis.h"
#include "harness/analysis/criteria.h"
#include "harness/analysis/findings/compare.h"
#include "harness/analysis/turns.h"
#include "harness/base/clock.h"
#include "harness/process/interrupt.h"

static void apply_history(struct gate *gate, const struct pairs *pairs,
                          const struct result *history)
{
    json_t *worst = json_object();
    for (size_t i = 0; history && i < history->comparison_count; i++) {
        const struct comparison *row = &history->comparisons[i];
        const char *name = row->benchmark;
        /* Any regression first, and then by ratio. */
        double prior = (row->verdict == VERDICT_REGRESSION ? 1000 : 0) +
                       (row->ratio > 0 ? log(row->ratio) : 0);
        json_t *earlier = json_object_get(worst, name);
        json_object_set_new(
            worst, name,
            json_real(earlier ? fmax(prior, json_number_value(earlier))
                              : prior));
    }
    for (size_t i = 0; i < pairs->rules.benchmarks; i++) {
        char *name = analysis_benchmark_name(pairs_baseline(pairs, i));
        json_t *prior = json_object_get(worst, name);
        gate->benchmarks[i].prior = json_number_value(
            prior ? prior
                  : json_object_get(worst, pairs_baseline(pairs, i)->workload));
        free(name);
    }
    json_decref(worst);
}

/* Each side's figure in an average pair, so that their quotient is the ratio.
 */
static void add_figures(struct comparison *row, struct criterion criterion,
                        const struct bench_case *sides)
{
    const struct metric *clock = criterion_clock(
        criterion.cost, (const struct bench_case *[]){sides, sides + 1}, 2);
    const struct metric *shown =
        criterion_is(criterion, "time") && clock != criterion.cost
            ? clock
            : criterion.shown;
    if (criterion_is(criterion, "time") && shown == metric_named("ns_per_op"))
        shown = metric_named("wall_ns");
    double before = summary_of_case(sides, shown, 0.95).median,
           after = summary_of_case(sides + 1, shown, 0.95).median;
    double half = sqrt(shown->higher_is_better ? 1 / row->ratio : row->ratio),
           level = sqrt(before * after);
    row->baseline = level > 0 && isfinite(half) ? level / half : before;
    row->candidate = level > 0 && isfinite(half) ? level * half : after;
}

static double log_in_turns(const struct pairs *pairs,
                           const struct interleaving *runs, size_t index)
{
    return -turns_log_of_run(&runs->runs[index], pairs->criteria->items->cost);
}

/* From the pairs of the result that the test has seen. */
static struct ratio interval_of(const struct pairs *pairs,
                                const struct gate_test *test, size_t benchmark,
                                size_t metric)
{
    const struct bench_case *sides = pairs_baseline(pairs, benchmark);
    size_t whole = (size_t)test->whole_pairs,
           count = whole + (size_t)test->pairs_in_turns;
    struct sequence seen = {memory_new(count, sizeof(double)), count,
                            count > whole ? whole : 0};
    for (size_t i = 0; i < count; i++) {
        double logs[MAX_CRITERIA];
        if (i < whole)
            pairs_whole_logs(pairs, benchmark, i, logs);
        seen.logs[i] =
            i < whole
                ? logs[metric]
                : log_in_turns(pairs, interleaving_latest(sides, sides + 1),
                               i - whole);
    }
    struct ratio ratio = sequential_interval(seen, pairs->rules.alpha);
    free(seen.logs);
    return ratio;
}

static void add_comparison(const struct pairs *pairs, const struct gate *gate,
                           size_t benchmark, size_t metric)
{
    const struct gate_test *test =
        &gate->tests[benchmark * pairs->rules.metrics + metric];
    const struct bench_case *baseline = pairs_baseline(pairs, benchmark);
    struct ratio ratio = interval_of(pairs, test, benchmark, metric);

    struct comparison *row = comparison_add(
        pairs->session->result, baseline, pairs->criteria->items[metric].name);
    row->ratio = ratio.value;
    row->low = ratio.low;
    row->high = ratio.high;
    row->verdict = test->verdict;
    row->pairs = (int64_t)ratio.pairs;
    add_figures(row, pairs->criteria->items[metric], baseline);
    if (criterion_is(pairs->criteria->items[metric], "time")) {
        const struct bench_case *sides[] = {baseline, baseline + 1};
        row->time = criterion_clock(pairs->criteria->items[metric].cost, sides,
                                    2) == metric_named("own_ns")
                        ? JUDGED_OWN_TIME
                        : JUDGED_WALL_TIME;
    }
    if (metric == 0 && turns_can_judge(pairs->criteria->items->cost))
        row->interleaved_pairs = gate->benchmarks[benchmark].pairs_in_turns;
    if (metric == 0 && baseline[1].status == STATUS_UNSUPPORTED)
        row->message = text_copy(
            "the candidate cannot run it; leave it out with --workload");
    else if (metric == 0 &&
             (case_failed(baseline) || case_failed(baseline + 1)))
        row->message = text_format(
            "the %s failed", case_failed(baseline) ? "baseline" : "candidate");
    else
        comparison_explain_zero(row, pairs->criteria->items[metric], baseline,
                                baseline + 1);
}

/* Gives the tests each pair of the result that they have not seen. */
static void observe(const struct pairs *pairs, struct gate *gate,
                    size_t benchmark)
{
    const struct bench_case *sides = pairs_baseline(pairs, benchmark);
    const struct gate_benchmark *seen = &gate->benchmarks[benchmark];
    if (case_failed(&sides[0]) || case_failed(&sides[1]))
        return;
    const struct interleaving *runs = pairs_turns(pairs, benchmark);
    if (!runs && seen->pairs_in_turns > 0)
        gate_restart(gate, benchmark);
    for (size_t next; (next = (size_t)(seen->pairs - seen->pairs_in_turns)) <
                      LESSER(sides[0].fork_count, sides[1].fork_count);) {
        double logs[MAX_CRITERIA];
        pairs_whole_logs(pairs, benchmark, next, logs);
        gate_observe(gate, benchmark, logs);
    }
    while (runs && (size_t)seen->pairs_in_turns < runs->run_count)
        gate_observe_turns(
            gate, benchmark,
            log_in_turns(pairs, runs, (size_t)seen->pairs_in_turns));
}

/* The baseline cannot run it, or its program can run on one malloc only. */
static bool is_left_out(const struct pairs *pairs, size_t benchmark)
{
    const struct bench_case *sides = pairs_baseline(pairs, benchmark);
    return sides[0].status == STATUS_UNSUPPORTED ||
           (sides[1].status == STATUS_UNSUPPORTED && sides[1].needs_library);
}

/* Not every benchmark has every metric. */
static bool has_figure(const struct pairs *pairs, size_t benchmark,
                       size_t metric)
{
    const struct fork *fork = case_first_fork(pairs_baseline(pairs, benchmark));
    return !fork ||
           !isnan(criterion_value(pairs->criteria->items[metric], fork));
}

static void close_if_failed(const struct pairs *pairs, struct gate *gate,
                            size_t benchmark)
{
    const struct bench_case *baseline = pairs_baseline(pairs, benchmark);
    if (is_left_out(pairs, benchmark))
        gate_close(gate, benchmark, VERDICT_PASS);
    else if (case_failed(baseline) || baseline[1].status == STATUS_UNSUPPORTED)
        gate_close(gate, benchmark, VERDICT_INCONCLUSIVE);
    else if (case_failed(baseline + 1))
        gate_close(gate, benchmark, VERDICT_REGRESSION);
}

struct standings {
    const struct pairs *pairs;
    struct gate *gate;
    size_t benchmark; /* Of the last round; GATE_DONE for none. */
};

static void add_findings(void *context)
{
    const struct standings *standings = context;
    const struct gate_rules *rules = &standings->pairs->rules;
    for (size_t i = 0; i < rules->benchmarks * rules->metrics; i++)
        if (!is_left_out(standings->pairs, i / rules->metrics) &&
            has_figure(standings->pairs, i / rules->metrics,
                       i % rules->metrics))
            add_comparison(standings->pairs, standings->gate,
                           i / rules->metrics, i % rules->metrics);
    struct result *result = standings->pairs->session->result;
    result->verdict = result->comparison_count > 0
                          ? gate_verdict(standings->gate)
                          : VERDICT_INCONCLUSIVE;
}

static void withdraw_findings(void *context)
{
    struct result *result =
        ((const struct standings *)context)->pairs->session->result;
    for (size_t i = 0; i < result->comparison_count; i++)
        shape_release(&comparison_shape, &result->comparisons[i]);
    free(result->comparisons);
    result->comparisons = NULL;
    result->comparison_count = 0;
}

static bool choose_benchmark(struct question *question, struct round *next)
{
    struct standings *standings = question->context;
    const struct pairs *pairs = standings->pairs;
    int64_t start_ns = clock_now_ns();
    if (standings->benchmark != GATE_DONE) {
        observe(pairs, standings->gate, standings->benchmark);
        close_if_failed(pairs, standings->gate, standings->benchmark);
    }
    size_t benchmark = standings->benchmark = gate_next(standings->gate);
    if (benchmark != GATE_DONE)
        pairs_choose(next,
                     gate_wants_turns(standings->gate, benchmark) &&
                             pairs_can_interleave(pairs, benchmark)
                         ? ROUND_IN_TURNS
                         : ROUND_WHOLE,
                     benchmark);
    pairs->session->result->scheduling_ns += clock_now_ns() - start_ns;
    return benchmark != GATE_DONE;
}

void verdict_run(struct session *session, const struct gate_request *request)
{
    struct result *result = session->result;
    struct pairs pairs = pairs_start(session, request);
    struct gate gate;
    gate_init(&gate, &pairs.rules);
    apply_history(&gate, &pairs, request->history);
    result->threshold = pairs.rules.threshold;
    result->scheduling_ns = 0;
    struct standings standings = {&pairs, &gate, GATE_DONE};
    session->partial_save =
        (struct partial_save){&standings, add_findings, withdraw_findings};
    pairs.question.choose = choose_benchmark;
    pairs.question.context = &standings;
    if (rounds_run(session, &pairs.question) != ROUNDS_SETTLED &&
        !interrupt_signal())
        result_warn(result, "max-time",
                    "--max-time ran out with comparisons undecided%s",
                    gate.regressed
                        ? ", though the verdict was known; --fail-fast stops "
                          "at the first regression"
                        : "; raise it or --threshold. gate --calibrate shows "
                          "what each threshold needs");
    session->partial_save = (struct partial_save){0};
    add_findings(&standings);
    result->complete = !interrupt_signal();
    gate_release(&gate);
}
