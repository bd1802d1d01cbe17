#include "harness/report/views/phrases.h"

#include <math.h>

const char *view_best_word(const struct report *report)
{
    return report->result->score_count > 0 ? "best" : "fastest";
}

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
    table_text(table, view->data->label);
    table_text(table, view->data->source == UNKNOWN
                          ? ""
                          : report->result->sources[view->data->source].file);
    free(title);
}

struct brief view_noise(const struct noise_level *noise)
{
    return isfinite(noise->deviation)
               ? brief_format("%.1f%%", 100 * noise->deviation)
               : brief_format("-");
}
