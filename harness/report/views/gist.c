/* One sentence for a result in which no other view found one. */
#include <math.h>

#include "harness/analysis/choice.h"
#include "harness/report/views/views.h"

bool view_tally(struct document *document, const struct report *report)
{
    const struct analysis *analysis = report->analysis;
    json_t *wins = json_object(), *count;
    size_t verdicts[ANSWER_EQUIVALENT + 1] = {0}, contested = 0;
    for (size_t i = 0; i < analysis->benchmark_count; i++) {
        const struct benchmark_view *benchmark = &analysis->benchmarks[i];
        if (benchmark->ranked_count < 2)
            continue;
        contested++;
        verdicts[benchmark->answer.verdict]++;
        if (benchmark->answer.verdict != ANSWER_FASTEST)
            continue;
        const char *label = benchmark->best->data->label;
        json_int_t before = json_integer_value(json_object_get(wins, label));
        json_object_set_new(wins, label, json_integer(before + 1));
    }

    char *tally = NULL;
    const char *label;
    json_object_foreach (wins, label, count)
        text_append(&tally, ", ", "%s is %s in %" JSON_INTEGER_FORMAT, label,
                    view_best_word(report), json_integer_value(count));
    if (verdicts[ANSWER_EQUIVALENT] > 0)
        text_append(&tally, ", ", "the leaders are equivalent in %zu",
                    verdicts[ANSWER_EQUIVALENT]);
    if (verdicts[ANSWER_AT_FLOOR] > 0)
        text_append(&tally, ", ",
                    "the leaders are at the machine's own noise in %zu",
                    verdicts[ANSWER_AT_FLOOR]);
    if (verdicts[ANSWER_UNDECIDED] > 0)
        text_append(&tally, ", and ", "the %s cannot be told in %zu",
                    view_best_word(report), verdicts[ANSWER_UNDECIDED]);
    if (tally)
        document_add(document, BLOCK_FINDING, "Of %zu benchmarks, %s.",
                     contested, tally);
    free(tally);
    json_decref(wins);
    return contested > 0;
}

static char *describe(const struct report *report, const struct case_view *view)
{
    char *title = view_benchmark_title(report, view->benchmark);
    char *text = text_format("%s for %s%s%s", view_score(report, view).text,
                             title, *title ? " on " : "", view->data->label);
    free(title);
    return text;
}

/* Of a collector that has no rival. */
static struct brief describe_heap(const struct report *report,
                                  const struct case_view *view)
{
    double pause_ns =
               report_summary(report, view, metric_named("pause_max_ns")).max,
           heap_bytes =
               report_summary(report, view, metric_named("heap_bytes")).mean;
    if (!(pause_ns > 0))
        return brief_format("%s", "");
    return brief_format(
        " Its longest pause is %s%s%s.", units_time(pause_ns).text,
        isfinite(heap_bytes) ? ", and its heap ends at " : "",
        isfinite(heap_bytes) ? units_bytes(heap_bytes).text : "");
}

static void add_range(struct document *document, const struct report *report)
{
    const struct case_view *least = NULL, *most = NULL;
    for (size_t i = 0; i < report->result->case_count; i++) {
        const struct case_view *view = &report->analysis->cases[i];
        if (view->score.n == 0 || (case_is_reference(view->data) &&
                                   view->benchmark->ranked_count > 0))
            continue;
        least = least && least->score.mean <= view->score.mean ? least : view;
        most = most && most->score.mean >= view->score.mean ? most : view;
    }
    if (!least || !most) {
        const struct bench_case *first =
            report->result->case_count > 0 ? report->result->cases : NULL;
        bool has_cause = first && first->command && case_failed(first) &&
                         first->status != STATUS_CRASHED && first->message;
        if (has_cause)
            document_add(document, BLOCK_FINDING,
                         "No case has a score. On %s, %s.", first->label,
                         first->message);
        else
            document_add(document, BLOCK_FINDING, "No case has a score.");
        return;
    }
    char *low = describe(report, least), *high = describe(report, most);
    if (least == most && report->analysis->score == metric_named("wall_ns"))
        document_add(
            document, BLOCK_FINDING, "%s takes %s %s, and peaks at %s.%s",
            least->data->label, view_score(report, least).text,
            report_has_server(report) ? "for the load"
            : least->data->command    ? "a run"
                                      : "a pass",
            view_peak(report, least).text, describe_heap(report, least).text);
    else if (least == most && criterion_is(report->analysis->judged, "latency"))
        document_add(document, BLOCK_FINDING,
                     "On %s, 99 requests in 100 are done within %s.",
                     least->data->label, view_score(report, least).text);
    else if (least == most)
        document_add(document, BLOCK_FINDING, "The score is %s.", low);
    else
        document_add(document, BLOCK_FINDING, "Scores run from %s to %s.", low,
                     high);
    free(low);
    free(high);
}

/* With one case left, the reader must not take its figure for the answer. */
static void add_lost_rivals(struct document *document,
                            const struct result *result)
{
    char *names = NULL;
    size_t failed = 0, rivals = 0;
    bool is_said = false;
    for (size_t i = 0; i < result->case_count; i++) {
        rivals += !case_is_reference(&result->cases[i]);
        if (!case_is_fault(&result->cases[i]))
            continue;
        is_said |= case_is_in_use(&result->cases[i]);
        failed++;
        text_append(&names, ", ", "%s (%s)", result->cases[i].label,
                    status_names[result->cases[i].status]);
    }
    if (!is_said && failed > 0 && failed + 1 == rivals)
        document_add(document, BLOCK_FINDING,
                     "Nothing could be compared, since all but one failed: %s.",
                     names);
    free(names);
}

void view_gist(struct document *document, const struct report *report)
{
    if (view_tally(document, report))
        return;
    add_lost_rivals(document, report->result);
    add_range(document, report);
}
