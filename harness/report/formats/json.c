/* The result file: the raw samples, and the summaries derived from them. */
#include <math.h>

#include "harness/analysis/choice.h"
#include "harness/analysis/scorecard.h"
#include "harness/report/report.h"

static json_t *summaries_json(const struct report *report,
                              const struct bench_case *bench)
{
    json_t *all = json_object();
    for (const struct metric *metric = NULL;
         (metric = result_next_metric(report->result, metric));) {
        struct summary summary =
            summary_of_case(bench, metric, report->analysis->confidence);
        /* Unknown is null throughout, so that a script finds every name. */
        json_object_set_new(
            all, metric->name,
            summary.n == 0 ? json_null()
                           : json_pack("{so so so so so sI}", "mean",
                                       shape_json_real(summary.mean), "error",
                                       shape_json_real(summary.error), "median",
                                       shape_json_real(summary.median), "min",
                                       shape_json_real(summary.min), "max",
                                       shape_json_real(summary.max), "n",
                                       (json_int_t)summary.n));
    }
    return all;
}

static json_t *ratio_json(struct ratio ratio)
{
    return json_pack("{so so so sI}", "ratio", shape_json_real(ratio.value),
                     "low", shape_json_real(ratio.low), "high",
                     shape_json_real(ratio.high), "pairs",
                     (json_int_t)ratio.pairs);
}

static void add_derived(json_t *json, const struct report *report,
                        const struct case_view *view)
{
    json_object_set_new(json, "summary", summaries_json(report, view->data));
    if (isfinite(view->figure))
        json_object_set_new(json, "score", json_real(view->figure));
    if (isfinite(view->relative.value)) {
        json_t *relative = ratio_json(view->relative);
        json_object_set_new(
            relative, "to",
            shape_json_text(view->benchmark->best->data->label));
        json_object_set_new(relative, "tied", json_boolean(view->tied));
        if (view->interleaved)
            json_object_set_new(relative, "interleaved", json_true());
        json_object_set_new(json, "relative", relative);
    }
    if (isfinite(view->scaling.value))
        json_object_set_new(json, "scaling", ratio_json(view->scaling));
}

static json_t *scorecard_json(const struct analysis *analysis,
                              const struct metric *metric)
{
    struct scorecard card;
    scorecard_init(&card, analysis, metric);
    json_t *entries = json_array();
    for (size_t i = 0; i < card.entry_count; i++) {
        const struct scorecard_entry *entry = &card.entries[i];
        const struct benchmark_view *worst = entry->worst_benchmark;
        json_array_append_new(
            entries,
            json_pack("{so so so sI sb so so}", "overall",
                      ratio_json(card.overall.ranking.standings[i].relative),
                      "allocator", shape_json_text(entry->label),
                      "geometric_mean", shape_json_real(entry->geometric_mean),
                      "missing", (json_int_t)entry->missing, "tied",
                      card.overall.ranking.standings[i].tied, "worst",
                      shape_json_real(worst ? entry->worst : NAN),
                      "worst_benchmark",
                      shape_json_text(worst ? worst->name : NULL)));
    }
    scorecard_release(&card);
    return entries;
}

static json_t *answer_json(const struct analysis *analysis,
                           const struct benchmark_view *benchmark)
{
    json_t *leaders = json_array();
    struct case_view **order = benchmark_by_standing(benchmark);
    for (size_t i = 0; i < benchmark->case_count; i++)
        if (order[i]->tied)
            json_array_append_new(leaders,
                                  shape_json_text(order[i]->data->label));
    free(order);

    const struct answer *answer = &benchmark->answer;
    const char *judged = answer_judges_own_time(answer) ? "own" : "wall";
    if (!criterion_is(analysis->judged, "time"))
        judged = answer->rules.metric->topic == TOPIC_OWN ? "score" : NULL;
    struct choice choice =
        benchmark->ranked_count > 1 ? choice_of(benchmark) : (struct choice){0};
    const char *chosen = choice.grounds == GROUNDS_NONE
                             ? NULL
                             : benchmark->data[choice.chosen]->label;
    return json_pack("{so so so ss so so ss*}", "metric",
                     shape_json_text(analysis->judged.name), "recommended",
                     shape_json_text(chosen), "benchmark",
                     shape_json_text(benchmark->name), "verdict",
                     answer_names[answer->verdict], "leaders", leaders,
                     "within", shape_json_real(answer->within), "time", judged);
}

static json_t *answers_json(const struct analysis *analysis)
{
    json_t *answers = json_array();
    for (size_t i = 0; i < analysis->benchmark_count; i++)
        if (analysis->benchmarks[i].rival_count > 1)
            json_array_append_new(
                answers, answer_json(analysis, &analysis->benchmarks[i]));
    return answers;
}

static void add_relative_cpu(json_t *cases, const struct analysis *analysis,
                             const struct benchmark_view *benchmark)
{
    struct answer answer = benchmark_answer(benchmark, metric_named("cpu_ns"));
    for (size_t i = 0; i < benchmark->case_count; i++)
        if (isfinite(answer.ranking.standings[i].relative.value))
            json_object_set_new(
                json_array_get(cases,
                               (size_t)(benchmark->cases[i] - analysis->cases)),
                "relative_cpu",
                ratio_json(answer.ranking.standings[i].relative));
    free(answer.ranking.standings);
}

static void write_json(FILE *out, const struct report *report)
{
    json_t *json = shape_to_json(&result_shape, report->result);
    for (size_t i = 0; i < report->result->case_count; i++)
        add_derived(json_array_get(json_object_get(json, "cases"), i), report,
                    &report->analysis->cases[i]);
    for (size_t i = 0;
         report->kind->shows_scores && i < report->analysis->benchmark_count;
         i++)
        if (case_is_server(report->analysis->benchmarks[i].data[0]))
            add_relative_cpu(json_object_get(json, "cases"), report->analysis,
                             &report->analysis->benchmarks[i]);
    if (report->kind->ran_plain_rounds)
        json_object_set_new(json, "answers", answers_json(report->analysis));
    if (report->kind->add_derived)
        report->kind->add_derived(json, report);
    if (report_has_scorecard(report))
        json_object_set_new(
            json, "scorecard",
            json_pack("{so so}", "time",
                      scorecard_json(report->analysis, report->analysis->cost),
                      "rss",
                      scorecard_json(report->analysis,
                                     metric_named("peak_rss_bytes"))));
    report_dump_json(out, json, JSON_COMPACT);
}

const struct format format_json = {"json", ".json", write_json};
