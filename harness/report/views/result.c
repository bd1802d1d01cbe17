#include <inttypes.h>
#include <math.h>

#include "harness/report/views/views.h"

struct brief view_percent(double share)
{
    return brief_format("%.6g%%", 100 * share);
}

struct brief view_ratio(struct ratio ratio)
{
    if (!isfinite(ratio.value))
        return brief_format("%s", "");
    if (isnan(ratio.low))
        return units_number(ratio.value);
    /* Enough decimals that an interval which excludes 1 is seen to. */
    enum { MOST_DECIMALS = 4 };
    double gap = fmax(ratio.low - 1, 1 - ratio.high);
    int decimals = ratio.value >= 100 ? 0 : 2;
    while (gap > 0 && gap < pow(10, -decimals) - 1e-9 &&
           decimals < MOST_DECIMALS)
        decimals++;
    /* Rounded outwards, so that the interval shown is never the tighter. */
    int high_decimals = ratio.high < 1000 ? decimals : 0;
    double scale = pow(10, decimals), high_scale = pow(10, high_decimals);
    double low = floor(ratio.low * scale + 1e-9) / scale,
           high = ceil(ratio.high * high_scale - 1e-9) / high_scale;
    return brief_format(
        "%.*f (%.*f-%s)", decimals, ratio.value, decimals, low,
        high < 1e6 ? brief_format("%.*f", high_decimals, high).text : "inf");
}

struct brief view_score(const struct report *report,
                        const struct case_view *view)
{
    struct score_unit unit = report->unit;
    struct brief mean = units_number(view->score.mean * unit.factor);
    if (!isfinite(view->score.error))
        return brief_format("%s %s", mean.text, unit.name.text);
    return brief_format("%s ± %s %s", mean.text,
                        units_number(view->score.error * unit.factor).text,
                        unit.name.text);
}

char *view_benchmark_title(const struct report *report,
                           const struct benchmark_view *benchmark)
{
    char *title = report->analysis->several_workloads
                      ? text_copy(benchmark->cases[0]->data->workload)
                      : NULL;
    if (*benchmark->variant || !title)
        text_append(&title, " ", "%s", benchmark->variant);
    return title;
}

void view_case_keys(struct table *table)
{
    table_key(table, "Benchmark");
    table_key(table, "Allocator");
    table_key(table, "File");
}

void view_case_cells(struct table *table, const struct report *report,
                     const struct case_view *view)
{
    char *title = view_benchmark_title(report, view->benchmark);
    table_text(table, title);
    table_text(table, view->data->allocator.label);
    table_text(table, view->data->source == UNKNOWN
                          ? ""
                          : report->result->sources[view->data->source].file);
    free(title);
}

void view_failures(struct document *document, const struct report *report)
{
    size_t unmeasured = 0;
    for (size_t i = 0; i < report->result->case_count; i++) {
        const struct case_view *view = &report->analysis->cases[i];
        const struct bench_case *bench = view->data;
        unmeasured += bench->fork_count == 0;
        if (!case_is_fault(bench))
            continue;
        char *title = view_benchmark_title(report, view->benchmark);
        document_add(document, BLOCK_FAILURE, "%s%s%s: %s: %s", title,
                     *title ? " on " : "", bench->allocator.label,
                     status_names[bench->status],
                     bench->message ? bench->message : "no reason recorded");
        free(title);
    }
    if (!report->result->complete)
        document_add(document, BLOCK_FAILURE,
                     "This run is incomplete: it ended early%s.",
                     unmeasured
                         ? brief_format(", with %zu of %zu cases not measured",
                                        unmeasured, report->result->case_count)
                               .text
                         : "");
}

void view_warnings(struct document *document, const struct result *result)
{
    for (size_t i = 0; i < result->warning_count; i++)
        document_add(document, BLOCK_FAILURE, "warning: %s",
                     result->warnings[i].message);
}

bool view_is_plain_run(const struct result *result)
{
    return result->verdict == VERDICT_NONE && result->noise_count == 0 &&
           !result->tuning && !text_equal(result->command, "soak");
}

void view_outcome(struct document *document, const struct report *report)
{
    const struct result *result = report->result;
    bool in_full = report->style.details ||
                   (view_is_plain_run(result) && result->source_count == 0);
    if (json_is_true(json_object_get(result->machine, "emulated")))
        document_add(document, BLOCK_FAILURE,
                     "This run was emulated: its times and memory are the "
                     "emulator's, not a board's.");
    if (result->verdict != VERDICT_NONE) {
        view_comparisons(document, report);
    } else if (result->noise_count > 0) {
        view_calibration(document, report);
    } else if (result->tuning) {
        view_tune(document, report);
    } else if (text_equal(result->command, "soak")) {
        view_soak(document, report);
    } else if (result->source_count > 0) {
        view_heading(document, report);
        view_sources(document, report);
    }
    if (in_full) {
        view_heading(document, report);
        view_scores(document, report);
    }
    view_failures(document, report);
    if (in_full) {
        view_metrics(document, report);
        view_phases(document, report);
    }
}

void view_result(struct document *document, const struct report *report)
{
    view_outcome(document, report);
    view_setting(document, report);
    view_scorecard(document, report);
}
