#include <math.h>

#include "harness/analysis/findings/tradeoff.h"
#include "harness/model/secrets.h"
#include "harness/report/views/phrases.h"
#include "harness/report/views/views.h"

static void add_curve(struct document *document, const struct report *report,
                      const struct benchmark_view *search)
{
    const struct tuning *tuning = report->result->tuning;
    struct table table = {0};
    table_key(&table, "Candidate");
    const struct metric *metric = report_table_metric(report);
    table_column(&table, "%s", metric->title);
    table_columns(&table, "Peak RSS,Max pause,Forks,Note");
    size_t count;
    struct tradeoff *points = tradeoffs_of(search, metric, &count);
    for (size_t i = 0; i < count; i++) {
        const struct case_view *view = points[i].view;
        double pause_ns =
            report_summary(report, view, metric_named("pause_max_ns")).max;
        bool over = points[i].peak_rss_bytes > (double)tuning->budget_bytes;
        if (points[i].efficient)
            table_mark_next_row(&table);
        table_text(&table, view->data->label);
        table_text(&table, metric_show(metric, points[i].figure).text);
        table_text(&table, units_bytes(points[i].peak_rss_bytes).text);
        table_text(&table, tuning->max_pause_ns != UNKNOWN && isfinite(pause_ns)
                               ? units_time(pause_ns).text
                               : "");
        table_cell(&table, "%zu", view->score.n);
        table_cell(&table, "%s%s%s", over ? "over" : "",
                   over && points[i].efficient ? " " : "",
                   points[i].efficient ? "*" : "");
    }
    free(points);
    char *title = text_format("%s against memory, from the search's few forks "
                              "(* best trade-off; over: beyond the budget)",
                              metric->title);
    document_add_table(document, title, &table);
    free(title);
}

static void add_duels(struct document *document, const struct result *result)
{
    bool took_turns = false;
    for (size_t i = 0; i < result->case_count; i++)
        took_turns |= result->cases[i].interleaving_count > 0 &&
                      result->cases[i].stage == STAGE_SEARCH;
    if (took_turns)
        document_add(document, BLOCK_TEXT,
                     "The fastest were then compared in turns, which are "
                     "steadier than these times.");
}

static void add_confirmation(struct document *document,
                             const struct report *report)
{
    struct table table = {0};
    table_key(&table, "Candidate");
    const struct metric *metric = report_table_metric(report);
    table_column(&table, "%s", metric->title);
    table_columns(&table, "Error,Peak RSS,Forks");
    for (size_t i = 0; i < report->result->case_count; i++) {
        const struct case_view *view = &report->analysis->cases[i];
        if (view->data->stage != STAGE_CONFIRM)
            continue;
        struct summary time = report_summary(report, view, metric);
        table_text(&table, view->data->label);
        table_text(&table, metric_show(metric, time.mean).text);
        table_cell(&table, "± %s", metric_show(metric, time.error).text);
        table_text(&table,
                   units_bytes(report_summary(report, view,
                                              metric_named("peak_rss_bytes"))
                                   .max)
                       .text);
        table_cell(&table, "%zu", time.n);
    }
    document_add_table(
        document,
        brief_format("Measured again on fresh forks, at %s confidence",
                     view_percent(report->result->confidence).text)
            .text,
        &table);
}

void view_steps(struct document *document,
                const struct recommendation *recommendation, bool is_program)
{
    static const char *const leads[][2] = {
        [STEP_ENV] = {"For the same in your own program, set:",
                      "Put this before the command:"},
        [STEP_CALL] = {"These need a change of code:",
                       "These need a change of code:"},
        [STEP_FLAGS] = {
            "For the same in your own program, start its runtime with:",
            "Or give its runtime these, in place of its own for the same:"}};
    for (enum step_kind kind = STEP_ENV; kind <= STEP_NOTE; kind++) {
        char *line = NULL;
        bool first = true;
        for (size_t i = 0; i < recommendation->step_count; i++) {
            const char *text = recommendation->steps[i].text;
            if (recommendation->steps[i].kind != kind)
                continue;
            if (first && kind != STEP_NOTE)
                document_add(document, BLOCK_TEXT, "%s",
                             leads[kind][is_program]);
            if (kind == STEP_ENV && is_program)
                text_append(&line, " ", "%s", text);
            else
                document_add(document,
                             kind == STEP_NOTE ? BLOCK_TEXT : BLOCK_CODE,
                             "%s%s", kind == STEP_NOTE ? "Note on " : "", text);
            first = false;
        }
        if (line)
            document_add(document, BLOCK_CODE, "%s", line);
        free(line);
    }
}

static void add_recommendation(struct document *document,
                               const struct report *report)
{
    const struct recommendation *recommendation =
        report->result->recommendation;
    bool is_time = criterion_is(report->analysis->judged, "time");
    struct brief figure =
        is_time ? brief_format("%s", "")
                : brief_format(" in %s", view_judged_name(report));
    struct ratio speedup = {recommendation->speedup, recommendation->low,
                            recommendation->high, 0};
    char *gain =
        !recommendation->baseline
            ? text_format("no other settings were shown to be %s%s",
                          is_time ? "faster" : "better", figure.text)
        : speedup.low > 1
            ? text_format("%s times as %s as %s%s", view_ratio(speedup).text,
                          is_time ? "fast" : "good", recommendation->baseline,
                          figure.text)
            : text_format("%s itself was not shown to keep to the limits",
                          recommendation->baseline);
    document_add(document, BLOCK_FINDING, "Recommended: %s, in at most %s; %s.",
                 recommendation->spec,
                 units_bytes((double)recommendation->peak_rss_bytes).text,
                 gain);
    char *quoted = text_shell_quote(recommendation->spec);
    if (!secrets_has_placeholder(quoted))
        document_add(document, BLOCK_CODE, "--alloc=%s", quoted);
    free(quoted);
    free(gain);
    view_steps(document, recommendation,
               report->result->case_count > 0 &&
                   report->result->cases->command);
    if (recommendation->runner_up)
        document_add(document, BLOCK_TEXT, "Runner-up: %s.",
                     recommendation->runner_up);
}

static void add_outcome(struct document *document, const struct report *report)
{
    const struct result *result = report->result;
    const struct tuning *tuning = result->tuning;
    if (tuning->smallest_heap_bytes != UNKNOWN)
        document_add(
            document, BLOCK_TEXT,
            "The smallest fixed heap that completed is %s. "
            "gcbench curve shows what each size costs against a malloc.",
            units_bytes((double)tuning->smallest_heap_bytes).text);
    if (result->recommendation)
        add_recommendation(document, report);
    else if (!result->complete)
        document_add(document, BLOCK_FINDING,
                     "The search ended before anything was confirmed.");
    else if (tuning->smallest_spec && result->case_count > 0 &&
             result->cases->predicted_live_bytes > tuning->budget_bytes)
        document_add(
            document, BLOCK_FINDING,
            "Nothing fits in %s, since the live data alone is %s. Lower "
            "--live, or raise the budget: --memory-limit=%s would do, with %s.",
            units_bytes((double)tuning->budget_bytes).text,
            units_bytes((double)result->cases->predicted_live_bytes).text,
            units_exact_bytes((uint64_t)tuning->smallest_budget_bytes).text,
            tuning->smallest_spec);
    else if (tuning->smallest_spec)
        document_add(
            document, BLOCK_FINDING,
            "Nothing that was tried fits in %s. The smallest budget found is "
            "--memory-limit=%s, with %s.",
            units_bytes((double)tuning->budget_bytes).text,
            units_exact_bytes((uint64_t)tuning->smallest_budget_bytes).text,
            tuning->smallest_spec);
    else if (tuning->max_pause_ns != UNKNOWN &&
             result_has_status(result, STATUS_OK))
        document_add(
            document, BLOCK_FINDING,
            "Nothing that was tried fits: no candidate kept its pauses "
            "that short, within the budget or beyond it.");
    else
        document_add(document, BLOCK_FINDING,
                     "Nothing is recommended: no candidate completed.");
}

void view_tune(struct document *document, const struct report *report)
{
    const struct tuning *tuning = report->result->tuning;
    const struct benchmark_view *search =
        report->analysis->benchmark_count ? report->analysis->benchmarks : NULL;
    document_add(document, BLOCK_HEADING, "Tuning %s within %s%s%s",
                 search ? search->name : "",
                 tuning->budget_bytes == UNKNOWN
                     ? "a budget"
                     : units_bytes((double)tuning->budget_bytes).text,
                 tuning->max_pause_ns == UNKNOWN ? "" : " and pauses of ",
                 tuning->max_pause_ns == UNKNOWN
                     ? ""
                     : units_time((double)tuning->max_pause_ns).text);
    if (search) {
        add_curve(document, report, search);
        add_duels(document, report->result);
    }
    add_confirmation(document, report);
    add_outcome(document, report);
}
