/* Memory over the life of one process. */
#include <math.h>

#include "harness/report/charts/charts.h"

static const struct axis time_axis = {"Time since the process began", UNIT_NS};

static const struct fork *fork_with_timeline(const struct bench_case *bench)
{
    for (size_t i = 0; i < bench->fork_count; i++)
        if (bench->forks[i].moment_count > 1)
            return &bench->forks[i];
    return NULL;
}

static double rss_bytes_between(const struct moment *before,
                                const struct moment *after, int64_t at_ns)
{
    double share = (double)(at_ns - before->at_ns) /
                   (double)(after->at_ns - before->at_ns);
    return (double)before->rss_bytes +
           fmin(fmax(share, 0), 1) *
               (double)(after->rss_bytes - before->rss_bytes);
}

/* An incremental collection pauses many times; its last pause marks it. */
static void mark_collections(struct series *series, const struct fork *fork)
{
    const struct moment *after = fork->timeline + 1,
                        *last = fork->timeline + fork->moment_count - 1;
    int64_t finished = 0;
    for (size_t i = 0; i < fork->pause_count; i++) {
        const struct pause *pause = &fork->pauses[i];
        if (pause->collection == finished)
            continue;
        finished = pause->collection;
        while (after < last && after->at_ns < pause->at_ns)
            after++;
        *APPEND(series->events, series->event_count) =
            (struct point){(double)pause->at_ns,
                           rss_bytes_between(after - 1, after, pause->at_ns)};
    }
}

/* Only one fork has a timeline, and luck can move a peak by megabytes. */
static void note_if_untypical(char **label, const struct bench_case *bench,
                              const struct fork *fork)
{
    const double tolerance = 0.1, any_confidence = 0.95;
    double median_bytes =
        summary_of_case(bench, metric_named("peak_rss_bytes"), any_confidence)
            .median;
    if (fabs((double)fork->peak_rss_bytes / median_bytes - 1) > tolerance)
        text_append(label, " ", "(untypical: the median fork peaks at %s)",
                    units_bytes(median_bytes).text);
}

static void add_timeline(struct chart *chart, const struct case_view *view)
{
    const struct fork *fork = fork_with_timeline(view->data);
    if (!fork)
        return;
    char *label = text_copy(view->data->label);
    if (fork->status != STATUS_OK)
        text_append(&label, " ", "(%s)", status_names[fork->status]);
    else
        note_if_untypical(&label, view->data, fork);
    if (fork->pauses_dropped > 0)
        text_append(&label, " ", "(its last %s pauses are not marked)",
                    units_count(fork->pauses_dropped).text);
    struct series *series =
        chart_add_series(chart, label, view->data->label, SERIES_LINE);
    free(label);
    for (size_t i = 0; i < fork->moment_count; i++)
        series_add(series, (double)fork->timeline[i].at_ns,
                   (double)fork->timeline[i].rss_bytes, NAN);
    mark_collections(series, fork);
}

void charts_memory(struct gallery *gallery, const struct report *report)
{
    for (size_t i = 0; i < report->analysis->benchmark_count; i++) {
        const struct benchmark_view *benchmark =
            &report->analysis->benchmarks[i];
        struct chart chart = {
            chart_title(report, benchmark, ""), time_axis, {"RSS", UNIT_BYTES}};
        for (size_t j = 0; j < benchmark->case_count; j++)
            add_timeline(&chart, benchmark->cases[j]);
        gallery_add(gallery, &chart);
    }
}

static void add_reading(struct series *series, int64_t at_ns, int64_t bytes)
{
    if (bytes != UNKNOWN)
        series_add(series, (double)at_ns, (double)bytes, NAN);
}

void charts_soak(struct gallery *gallery, const struct report *report)
{
    enum { RSS, HEAP, LIVE, REACHABLE };
    for (size_t i = 0; i < report->result->case_count; i++) {
        const struct case_view *view = &report->analysis->cases[i];
        const struct bench_case *bench = view->data;
        if (!bench->diagnosis || bench->fork_count == 0)
            continue;
        const char *label = bench->label;
        char *detail = text_format("%s, %s", label,
                                   diagnosis_names[bench->diagnosis->verdict]);
        struct chart chart = {chart_title(report, view->benchmark, detail),
                              time_axis,
                              {"Memory", UNIT_BYTES}};
        free(detail);
        chart_add_series(&chart, "RSS", label, SERIES_LINE);
        chart_add_series(&chart, "heap", label, SERIES_DOTTED);
        chart_add_series(&chart, "live", NULL, SERIES_DASHED);
        chart_add_series(&chart, "reachable", NULL, SERIES_DOTTED);
        for (size_t j = 0; j < bench->forks->vitals_count; j++) {
            const struct vitals *now = &bench->forks->vitals[j];
            add_reading(&chart.series[RSS], now->at_ns, now->rss_bytes);
            add_reading(&chart.series[HEAP], now->at_ns, now->heap_bytes);
            add_reading(&chart.series[LIVE], now->at_ns, now->live_bytes);
            add_reading(&chart.series[REACHABLE], now->at_ns,
                        now->reachable_bytes);
        }
        gallery_add(gallery, &chart);
    }
}
