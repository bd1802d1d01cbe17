/* Each figure of a collector against the size of its heap. */
#include <math.h>

#include "harness/analysis/findings/curves.h"
#include "harness/report/charts/charts.h"

struct plot {
    const char *title, *metric; /* Without that, it is of time. */
    bool against_rss;           /* Otherwise against the heap. */
    bool as_overhead;
    const struct metric *judged; /* In place of `metric`. */
};

static const struct metric *metric_of(const struct plot *plot,
                                      const struct curves *curves)
{
    return plot->judged   ? plot->judged
           : plot->metric ? metric_named(plot->metric)
                          : curves->clock;
}

static void add_point(struct series *series, const struct plot *plot,
                      const struct metric *metric,
                      const struct curve_point *point, double confidence)
{
    const struct bench_case *bench = point->bench;
    if (bench->status != STATUS_OK)
        return;
    double x = (double)bench->fixed_heap_bytes;
    if (plot->against_rss || !bench->curve)
        x = summary_of_case(bench, metric_named("peak_rss_bytes"), confidence)
                .mean;
    struct summary y = summary_of_case(bench, metric, confidence);
    double factor = plot->as_overhead ? point->overhead_wall / y.mean : 1;
    if (metric->show_worst)
        series_add(series, x, y.max, NAN);
    else
        series_add(series, x, factor * y.mean, factor * y.error);
}

static void add_chart(struct gallery *gallery, const struct curves *curves,
                      const struct plot *plot, double confidence)
{
    const struct metric *metric = metric_of(plot, curves);
    struct chart chart = {
        text_copy(plot->title),
        {plot->against_rss ? "Peak RSS" : "Heap, or a malloc's peak RSS",
         UNIT_BYTES, .logarithmic = true},
        {metric->title, metric->unit, .logarithmic = true}};
    if (plot->as_overhead)
        chart.y = (struct axis){"Time over the baseline", UNIT_RATIO,
                                .logarithmic = true};
    for (const struct curve *curve = curves->items;
         curve < END_OF(curves->items, curves->count); curve++) {
        struct series *series =
            chart_add_series(&chart, curve->label, curve->label, SERIES_CURVE);
        for (size_t i = 0; i < curve->point_count; i++)
            add_point(series, plot, metric, &curve->points[i], confidence);
    }
    for (size_t i = 0; i < curves->unsized.point_count; i++) {
        const struct curve_point *point = &curves->unsized.points[i];
        const char *label = point->bench->label;
        add_point(chart_add_series(&chart, label, label, SERIES_MARKERS), plot,
                  metric, point, confidence);
    }
    gallery_add(gallery, &chart);
}

void charts_curves(struct gallery *gallery, const struct report *report)
{
    static const struct plot plots[] = {
        {"Time of one pass", NULL},
        {"CPU time of one pass", "cpu_ns"},
        {"Collections in one pass", "collections"},
        {"The longest pause", "pause_max_ns"},
        {"Overhead, at least", NULL, .as_overhead = true},
        {"Time against resident memory", NULL, .against_rss = true},
    };
    struct curves curves;
    curves_init(&curves, report->result);
    if (!criterion_is(curves.judged, "time"))
        add_chart(gallery, &curves,
                  &(struct plot){
                      criterion_is(curves.judged, "latency")
                          ? "Latency: the 99th percentile of a request's time"
                          : "What is judged",
                      .judged = curves.judged.shown},
                  report->result->confidence);
    for (size_t i = 0; i < COUNT_OF(plots); i++)
        add_chart(gallery, &curves, &plots[i], report->result->confidence);
    curves_release(&curves);
}
