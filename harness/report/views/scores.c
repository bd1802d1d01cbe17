#include <inttypes.h>
#include <math.h>

#include "harness/report/views/views.h"

static const char *score_meaning(const struct report *report)
{
    const struct metric *score = report->analysis->score;
    if (score->topic == TOPIC_OWN)
        return score->higher_is_better
                   ? "the figure printed, of which more is better"
                   : "the figure printed, of which less is better";
    if (criterion_is(report->analysis->judged, "latency"))
        return "the 99th percentile of a request's time";
    const char *name = score->name;
    if (!criterion_is(report->analysis->judged, "time") &&
        !text_equal(name, "latency_mean_ns"))
        return view_judged_name(report);
    if (text_equal(name, "latency_with_release_ns"))
        return "the mean latency of an allocation and its release";
    if (text_equal(name, "wall_ns"))
        return report_has_server(report) ? "the time of the load"
                                         : "the time of one pass";
    if (text_equal(name, "ns_per_op"))
        return "the time per allocation";
    if (text_equal(name, "ops_per_second"))
        return "throughput in allocations";
    return "the mean latency of one allocation";
}

static void add_title(struct document *document,
                      const struct analysis *analysis)
{
    if (analysis->result->source_count > 0) {
        document_add(document, BLOCK_HEADING, "%zu runs side by side",
                     analysis->result->source_count);
        return;
    }
    if (analysis->benchmark_count != 1) {
        document_add(document, BLOCK_HEADING, "%s: %zu benchmarks",
                     analysis->several_workloads || !analysis->benchmark_count
                         ? "gcbench"
                         : analysis->cases[0].data->workload,
                     analysis->benchmark_count);
        return;
    }
    char *title = text_copy(analysis->benchmarks[0].name);
    for (size_t i = 0; i < analysis->result->case_count; i++) {
        const struct fork *fork = case_first_fork(analysis->cases[i].data);
        const struct iteration *iteration =
            fork ? fork_first_measured(fork) : NULL;
        int64_t rate = case_rate(analysis->cases[i].data);
        if (iteration && rate > 0 && fork->peak_live_bytes >= 0) {
            text_append(
                &title, ": ", "%s requests a second%s, %s live",
                units_count(rate).text,
                analysis->cases[i].data->threads > 1 ? " for each thread" : "",
                units_bytes((double)fork->peak_live_bytes).text);
            break;
        }
        if (iteration && iteration->ops > 0 && fork->peak_live_bytes >= 0) {
            text_append(&title, ": ", "%s allocations a pass, %s live",
                        units_count(llround((double)iteration->ops /
                                            iteration_passes(iteration)))
                            .text,
                        units_bytes((double)fork->peak_live_bytes).text);
            break;
        }
    }
    document_add(document, BLOCK_HEADING, "%s", title);
    free(title);
}

void view_heading(struct document *document, const struct report *report)
{
    add_title(document, report->analysis);
    const struct trace_record *trace = NULL;
    for (size_t i = 0; !trace && i < report->result->case_count; i++)
        trace = report->result->cases[i].trace;
    if (trace && report->result->source_count == 0)
        document_add(
            document, BLOCK_TEXT,
            "The trace has %s event%s in %s thread%s. Its own %s is left out "
            "of "
            "RSS. Skipped: %s free%s of blocks older than the recording.",
            units_count(trace->events).text, trace->events == 1 ? "" : "s",
            units_count(trace->threads).text, trace->threads == 1 ? "" : "s",
            units_bytes((double)trace->bytes).text,
            units_count(trace->skipped_frees).text,
            trace->skipped_frees == 1 ? "" : "s");
    size_t fewest = SIZE_MAX, most = 0;
    for (size_t i = 0; i < report->result->case_count; i++) {
        size_t forks = report->analysis->cases[i].score.n;
        fewest = forks > 0 ? LESSER(fewest, forks) : fewest;
        most = GREATER(most, forks);
    }
    if (most > 0)
        document_add(document, BLOCK_TEXT,
                     "Score is %s, over %s%zu fork%s, at %s confidence.",
                     score_meaning(report),
                     fewest < most ? brief_format("%zu to ", fewest).text : "",
                     most, most == 1 ? "" : "s",
                     view_percent(report->result->confidence).text);
}

/* A race stops when its ratios are known, however rough its scores still are.
 */
static struct brief error_cell(const struct report *report,
                               const struct case_view *view)
{
    if (!isfinite(view->score.error) || case_raced(view->data) ||
        report->analysis->score->topic == TOPIC_REQUESTS)
        return brief_format("%s", "");
    return brief_format(
        "± %s", units_number(view->score.error * report->unit.factor).text);
}

static struct brief relative_cell(const struct report *report,
                                  const struct case_view *view)
{
    const struct benchmark_view *benchmark = view->benchmark;
    if (view == benchmark->best) {
        if (benchmark->ranked_count < 2)
            return brief_format("%s", "");
        if (benchmark->tied_count == 1)
            return brief_format("%s", view_best_word(report));
        return brief_format("%s", view->score.n > 1 ? "1.00 tied" : "1.00");
    }
    if (view->data->status != STATUS_OK || !case_is_reference(view->data))
        return view_bounded_ratio(view->relative);
    if (!isfinite(view->relative.value))
        return brief_format("reference");
    return brief_format("%s reference",
                        view_bounded_ratio(view->relative).text);
}

static void add_row(struct table *table, const struct report *report,
                    const struct case_view *view, struct score_unit unit)
{
    const struct bench_case *bench = view->data;
    const struct benchmark_view *benchmark = view->benchmark;
    bool ok = bench->status == STATUS_OK,
         contested = benchmark->ranked_count > 1;
    if (contested && view->tied && benchmark->tied_count == 1)
        table_mark_next_row(table);
    view_case_cells(table, report, view);
    table_text(table, ok ? units_number(view->figure * unit.factor).text
                         : status_names[bench->status]);
    table_text(table, error_cell(report, view).text);
    table_text(table, relative_cell(report, view).text);
    bool raced = case_raced(bench);
    table_text(table,
               raced && ok ? units_count((int64_t)view->score.n).text : "");
    table_text(table, view_ratio(view->scaling).text);
    table_text(table, case_is_server(bench) || case_rate(bench) > 0
                          ? ""
                          : view_peak(report, view).text);
}

static void add_stopping(struct document *document,
                         const struct stopping *stopping)
{
    char *text =
        text_format("Stopped after %" PRId64 " round%s: ", stopping->rounds,
                    stopping->rounds == 1 ? "" : "s");
    if (stopping->reason == STOP_PRECISION)
        text_append(&text, "", "the precision of %s was reached",
                    view_percent(stopping->wanted).text);
    else if (isfinite(stopping->wanted))
        text_append(
            &text, "",
            "--max-time ran out before the precision of %s was confirmed",
            view_percent(stopping->wanted).text);
    else
        text_append(&text, "", "--max-time ran out");
    if (isfinite(stopping->reached))
        text_append(&text, "; ", "the largest error is %s%% of its score",
                    units_number(100 * stopping->reached).text);
    document_add(document, BLOCK_TEXT, "%s.", text);
    free(text);
}

void view_scores(struct document *document, const struct report *report)
{
    struct score_unit unit = report->unit;
    struct table table = {0};
    view_case_keys(&table, report);
    table_column(&table, strchr(unit.name.text, '(') ? "%s" : "Score (%s)",
                 unit.name.text);
    table_column(&table, "Error");
    table_column(&table, criterion_is(report->analysis->judged, "time")
                             ? "Relative time"
                             : "Relative");
    table_column(&table, "Forks");
    table_column(&table, "Scaling");
    table_column(&table, "Peak RSS");
    for (size_t i = 0; i < report->analysis->benchmark_count; i++) {
        const struct benchmark_view *benchmark =
            &report->analysis->benchmarks[i];
        struct case_view **order = benchmark_by_standing(benchmark);
        for (size_t j = 0; j < benchmark->case_count; j++)
            add_row(&table, report, order[j], unit);
        free(order);
    }
    document_add_table(document, NULL, &table);
    view_servers(document, report);
    view_requests(document, report);
    view_basis(document, report);
    if (report->result->stopping && report->result->source_count == 0 &&
        !report->analysis->raced)
        add_stopping(document, report->result->stopping);
}
