/* Each collector's least heap, and its figures from there on up. */
#include <math.h>

#include "harness/analysis/findings/curves.h"
#include "harness/report/views/views.h"

#define ROUGH_SPREAD 2.0

static struct brief show_heap(const struct bench_case *bench)
{
    if (bench->fixed_heap_bytes == UNKNOWN)
        return brief_format("%s", "");
    return brief_format("%g MiB", (double)bench->fixed_heap_bytes / MIB);
}

static void add_least_heaps(struct document *document,
                            const struct curves *curves)
{
    struct table table = {0};
    table_key(&table, "Allocator");
    table_columns(&table, "Least heap,Over live data,Fails in,With status");
    for (size_t i = 0; i < curves->count; i++) {
        struct heap_bounds bounds = curves->items[i].bounds;
        table_text(&table, curves->items[i].label);
        if (bounds.least) {
            const char *bound = bounds.is_narrow ? "" : "at most ";
            table_cell(&table, "%s%s", bound, show_heap(bounds.least).text);
            double multiple = (double)bounds.least->fixed_heap_bytes /
                              (double)bounds.least->predicted_live_bytes;
            table_text(&table,
                       multiple > 0
                           ? brief_format("%s%.2fx", bound, multiple).text
                           : "");
        } else {
            table_text(&table, "none found");
            table_text(&table, "");
        }
        table_text(&table,
                   bounds.too_small ? show_heap(bounds.too_small).text : "");
        table_text(&table, bounds.too_small
                               ? status_names[bounds.too_small->status]
                               : "");
    }
    document_add_table(document, NULL, &table);
}

static struct brief show_figure(const struct bench_case *bench,
                                const char *name)
{
    const struct metric *metric = metric_named(name);
    struct summary summary = summary_of_case(bench, metric, 0.95);
    if (bench->status != STATUS_OK || summary.n == 0)
        return brief_format("%s", "");
    return metric_show(metric, metric->show_worst ? summary.max : summary.mean);
}

static void add_time(struct table *table, struct summary summary,
                     double overhead)
{
    struct brief error = {""};
    if (isfinite(summary.error))
        error =
            brief_format(" ±%.0f%%", ceil(100 * summary.error / summary.mean));
    table_cell(table, "%s%s",
               summary.n > 0 ? units_time(summary.mean).text : "", error.text);
    table_text(table,
               isfinite(overhead) ? brief_format("%.2fx", overhead).text : "");
}

/* Its mean, with the error as a share of that. */
static struct brief show_judged(const struct curves *curves,
                                const struct bench_case *bench,
                                double confidence)
{
    struct summary summary =
        summary_of_case(bench, curves->judged.shown, confidence);
    if (bench->status != STATUS_OK)
        return brief_format("%s", status_names[bench->status]);
    if (summary.n == 0)
        return brief_format("none");
    /* One fork's percentile may be many times another's, which spoils a mean.
     */
    if (curves->judged.shown->topic == TOPIC_REQUESTS)
        return brief_format("%s%s",
                            summary.max > ROUGH_SPREAD * summary.min ? "~" : "",
                            units_time(summary.median).text);
    double percent = ceil(100 * summary.error / summary.mean);
    return brief_format(
        "%s%s", metric_show(curves->judged.shown, summary.mean).text,
        isfinite(percent) ? brief_format(" ±%.0f%%", percent).text : "");
}

/* In that heap, or as it was given if that is UNKNOWN; or NULL. */
static const struct bench_case *point_at(const struct curves *curves,
                                         const struct curve *curve,
                                         int64_t heap_bytes)
{
    const struct curve *among =
        heap_bytes == UNKNOWN ? &curves->unsized : curve;
    for (size_t i = 0; i < among->point_count; i++) {
        const struct bench_case *bench = among->points[i].bench;
        if (bench->fixed_heap_bytes == heap_bytes &&
            (bench->curve || text_equal(bench->label, curve->label)))
            return bench;
    }
    return NULL;
}

/* The least above `bytes`; UNKNOWN after the last. */
static int64_t next_heap_bytes(const struct curves *curves, int64_t bytes)
{
    int64_t next = INT64_MAX;
    for (size_t i = 0; i < curves->count; i++)
        for (size_t j = 0; j < curves->items[i].point_count; j++)
            if (curves->items[i].points[j].bench->fixed_heap_bytes > bytes)
                next = LESSER(
                    next, curves->items[i].points[j].bench->fixed_heap_bytes);
    return next == INT64_MAX ? UNKNOWN : next;
}

static void add_matrix(struct document *document, const struct report *report,
                       const struct curves *curves)
{
    struct table table = {0};
    table_key(&table, "Heap");
    for (size_t i = 0; i < curves->count; i++)
        table_column(&table, "%s", curves->items[i].label);
    for (int64_t bytes = 0; bytes != UNKNOWN;) {
        bytes = next_heap_bytes(curves, bytes);
        if (bytes == UNKNOWN && !report->result->cases->command)
            break;
        table_text(&table,
                   bytes == UNKNOWN
                       ? "its own"
                       : brief_format("%g MiB", (double)bytes / MIB).text);
        for (size_t i = 0; i < curves->count; i++) {
            const struct bench_case *bench =
                point_at(curves, &curves->items[i], bytes);
            table_text(&table, bench ? show_judged(curves, bench,
                                                   report->result->confidence)
                                           .text
                                     : "");
        }
    }
    document_add_table(
        document,
        brief_format("The %s in each heap", view_judged_name(report)).text,
        &table);
}

/* Mallocs, and the reference, have no column in the matrix. */
static void add_unsized(struct document *document, const struct curves *curves,
                        double confidence)
{
    char *text = NULL;
    for (size_t i = 0; i < curves->unsized.point_count; i++) {
        const struct bench_case *bench = curves->unsized.points[i].bench;
        text_append(&text, "; ", "%s, %s", bench->label,
                    show_judged(curves, bench, confidence).text);
    }
    if (text)
        document_add(document, BLOCK_TEXT, "With no fixed heap: %s.", text);
    free(text);
}

static void add_points(struct document *document, const struct curve *curve)
{
    struct table table = {0};
    table_key(&table, curve->label ? "Heap" : "Allocator");
    table_columns(&table, "Time,Over,CPU,Over,GCs,Pause,Stalled,Peak RSS");
    for (const struct curve_point *point = curve->points;
         point < END_OF(curve->points, curve->point_count); point++) {
        const struct bench_case *bench = point->bench;
        table_text(&table, curve->label ? show_heap(bench).text : bench->label);
        if (bench->status == STATUS_OK) {
            add_time(&table, point->time, point->overhead_wall);
        } else {
            table_text(&table, status_names[bench->status]);
            table_text(&table, "");
        }
        add_time(&table, point->cpu, point->overhead_cpu);
        table_text(&table, show_figure(bench, "collections").text);
        table_text(&table, show_figure(bench, "pause_max_ns").text);
        table_text(&table, show_figure(bench, "stall_ns").text);
        table_text(&table, show_figure(bench, "peak_rss_bytes").text);
    }
    document_add_table(document, curve->label, &table);
}

static void add_basis(struct document *document, const struct result *result,
                      const struct curves *curves, bool has_points)
{
    size_t forks = 0;
    for (size_t i = 0; i < result->case_count; i++)
        if (result->cases[i].stage == STAGE_CURVE)
            forks = GREATER(forks, result->cases[i].fork_count);
    if (forks > 0 && !has_points &&
        curves->judged.shown->topic == TOPIC_REQUESTS)
        document_add(document, BLOCK_TEXT,
                     "Each figure is the median of %zu fork%s, and has a ~ if "
                     "they lie over twice apart. --details adds CPU time, "
                     "pauses and RSS in each heap.",
                     forks, forks == 1 ? "" : "s");
    else if (forks > 0)
        document_add(
            document, BLOCK_TEXT,
            "Figures are of one %s, over %zu %s. Time is "
            "%s. %s",
            result->cases->command ? "run" : "pass", forks,
            forks == 1 ? "fork"
                       : brief_format("forks, at %s confidence",
                                      view_percent(result->confidence).text)
                             .text,
            curves->clock == metric_named("own_ns") ? "own time" : "wall time",
            has_points
                ? "Over is a lower bound on overhead: the time over the least "
                  "that any row spent outside its pauses. Pause is the longest."
                : "--details adds CPU time, pauses and RSS in each heap.");
}

void view_curve(struct document *document, const struct report *report)
{
    const struct result *result = report->result;
    struct curves curves;
    curves_init(&curves, result);
    bool is_program = result->case_count > 0 && result->cases->command,
         has_matrix = (is_program && curves.count > 1) ||
                      !criterion_is(curves.judged, "time"),
         has_points = !has_matrix ||
                      (curves.count == 1 && case_rate(result->cases) == 0) ||
                      report->style.details;
    if (is_program) {
        view_curve_advice(document, report);
        enum { MOST_COMMAND_COLUMNS = 120 };
        char *command =
            text_elide(result->cases->command, MOST_COMMAND_COLUMNS);
        document_add(document, BLOCK_HEADING, "Cost against heap size: %s",
                     command);
        free(command);
    } else if (result->case_count > 0) {
        document_add(
            document, BLOCK_HEADING, "%s against heap size: %s%s, %s live",
            criterion_is(curves.judged, "time")      ? "Time"
            : criterion_is(curves.judged, "latency") ? "Latency"
                                                     : "Cost",
            report->analysis->benchmarks->name,
            case_rate(result->cases) > 0
                ? brief_format(", %s requests a second",
                               units_count(case_rate(result->cases)).text)
                      .text
                : "",
            units_bytes((double)result->cases->predicted_live_bytes).text);
    }
    add_least_heaps(document, &curves);
    if (has_matrix && curves.count > 0)
        add_matrix(document, report, &curves);
    if (has_matrix && !is_program)
        add_unsized(document, &curves, result->confidence);
    for (size_t i = 0; has_points && i < curves.count; i++)
        add_points(document, &curves.items[i]);
    if (has_points)
        add_points(document, &curves.unsized);
    add_basis(document, result, &curves, has_points);
    view_curve_answer(document, report, &curves);
    curves_release(&curves);
}
