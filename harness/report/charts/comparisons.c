/* The ratios that gate and compare judged, and the noise under them. */
#include <math.h>

#include "harness/analysis/findings/boards.h"
#include "harness/report/charts/charts.h"
#include "harness/report/views/phrases.h"

static void add_comparison(struct chart *chart,
                           const struct comparison *comparison)
{
    char *label = text_copy(comparison->benchmark);
    if (comparison->allocator)
        text_append(&label, " on ", "%s", comparison->allocator);
    struct ratio ratio = {comparison->ratio, comparison->low, comparison->high};
    struct chart_row *row = chart_add_row(
        chart, label,
        brief_format("%s %s", view_ratio(ratio).text,
                     comparison->advisory ? "advice"
                                          : verdict_names[comparison->verdict])
            .text);
    free(label);
    row->alarming =
        comparison->verdict == VERDICT_REGRESSION && !comparison->advisory;
    row->value = ratio.value;
    row->low = ratio.low;
    /* A file holds null for an interval that has no upper end. */
    row->high = isnan(ratio.high) ? INFINITY : ratio.high;
}

static void add_charts(struct gallery *gallery, const struct result *result,
                       const char *ratio_title)
{
    json_t *metrics = json_object(), *unused;
    for (size_t i = 0; i < result->comparison_count; i++)
        json_object_set_new(metrics, result->comparisons[i].metric,
                            json_null());
    const char *metric;
    json_object_foreach (metrics, metric, unused) {
        struct chart chart = {text_copy(metric),
                              {ratio_title, UNIT_RATIO, .logarithmic = true,
                               .floating = true, .reach = 1,
                               .rule = 1 + result->threshold}};
        for (size_t i = 0; i < result->comparison_count; i++)
            if (text_equal(result->comparisons[i].metric, metric))
                add_comparison(&chart, &result->comparisons[i]);
        gallery_add(gallery, &chart);
    }
    json_decref(metrics);
}

void charts_compare(struct gallery *gallery, const struct report *report)
{
    add_charts(gallery, report->result, COMPARE_RATIO_TITLE);
}

void charts_gate(struct gallery *gallery, const struct report *report)
{
    add_charts(gallery, report->result, GATE_RATIO_TITLE);
}

void charts_noise(struct gallery *gallery, const struct report *report)
{
    struct chart chart = {.x = {"Standard deviation", UNIT_SHARE}};
    for (size_t i = 0; i < report->result->noise_count; i++) {
        const struct noise_level *noise = &report->result->noise[i];
        char *label = text_format("%s: %s", noise->benchmark, noise->metric);
        chart_add_row(&chart, label, view_noise(noise).text)->value =
            noise->deviation;
        free(label);
    }
    gallery_add(gallery, &chart);
}

void charts_boards(struct gallery *gallery, const struct report *report)
{
    struct boards boards;
    boards_init(&boards, report->analysis);
    struct chart chart = {
        text_copy("Over the first board"),
        {"Lower is better", UNIT_RATIO, .reach = 1, .rule = 1}};
    for (size_t i = 0; i < boards.count; i++) {
        struct ratio ratio = boards.items[i].ratio;
        struct chart_row *row = chart_add_row(
            &chart, report->result->sources[i].file, view_ratio(ratio).text);
        row->value = ratio.value;
        row->low = ratio.low;
        row->high = ratio.high;
    }
    gallery_add(gallery, &chart);
    boards_release(&boards);
}
