/* What tune searched, and what it measured again. */
#include <math.h>

#include "harness/analysis/findings/tradeoff.h"
#include "harness/report/charts/charts.h"

/* Candidates are too many for a colour each, so they go by their allocator. */
static void add_candidate(struct chart *chart, const struct tradeoff *point)
{
    const char *name = point->view->data->allocator.name;
    size_t i = 0;
    while (i < chart->series_count &&
           !text_equal(chart->series[i].allocator, name))
        i++;
    if (i == chart->series_count)
        chart_add_series(chart, name ? name : "", name, SERIES_MARKERS);
    series_add(&chart->series[i], point->peak_rss_bytes, point->figure, NAN);
}

static void add_search(struct gallery *gallery, const struct report *report,
                       const struct benchmark_view *search)
{
    const struct result *result = report->result;
    const struct metric *metric = report_table_metric(report);
    struct chart chart = {text_copy("The search"),
                          {"Peak RSS", UNIT_BYTES, .logarithmic = true,
                           .rule = (double)result->tuning->budget_bytes},
                          {metric->title, metric->unit, .logarithmic = true}};
    size_t count;
    struct tradeoff *points = tradeoffs_of(search, metric, &count);
    for (size_t i = 0; i < count; i++)
        add_candidate(&chart, &points[i]);
    struct series *series =
        chart_add_series(&chart, "best trade-offs", NULL, SERIES_DOTTED);
    for (size_t i = 0; i < count; i++)
        if (points[i].efficient)
            series_add(series, points[i].peak_rss_bytes, points[i].figure, NAN);
    series = chart_add_series(&chart, "recommended", NULL, SERIES_RINGS);
    for (size_t i = 0; result->recommendation && i < count; i++)
        if (text_equal(points[i].view->data->allocator.spec,
                       result->recommendation->spec))
            series_add(series, points[i].peak_rss_bytes, points[i].figure, NAN);
    free(points);
    gallery_add(gallery, &chart);
}

void charts_tune(struct gallery *gallery, const struct report *report)
{
    const struct analysis *analysis = report->analysis;
    if (!report->result->tuning || analysis->benchmark_count == 0)
        return;
    add_search(gallery, report, analysis->benchmarks);
    for (size_t i = 0; i < analysis->benchmark_count; i++) {
        if (analysis->benchmarks[i].cases[0]->data->stage != STAGE_CONFIRM)
            continue;
        struct chart chart = chart_of_scores(report, &analysis->benchmarks[i]);
        free(chart.title);
        chart.title = text_copy("Measured again on fresh forks");
        gallery_add(gallery, &chart);
    }
}
