/* A sweep is the benchmarks that differ in one number and nothing else. */
#include <math.h>

#include "harness/report/charts/charts.h"

struct stop {
    const struct benchmark_view *benchmark;
    struct tick tick;
};

struct sweep {
    const char *key; /* Lives as long as the analysis. */
    char *title;     /* What is held constant. */
    struct stop *stops;
    size_t stop_count;
};

struct sweeps {
    struct sweep *items;
    size_t count;
    json_t *index;
};

/* False for a value that is a name, such as a preset's. */
static bool read_tick(json_t *value, struct tick *tick)
{
    tick->label = json_is_string(value)
                      ? brief_format("%s", json_string_value(value))
                      : brief_format("%.0f", json_number_value(value));
    uint64_t number;
    struct error err;
    if (json_is_boolean(value) ||
        !(units_parse_bytes(tick->label.text, &number, &err) ||
          units_parse_time(tick->label.text, &number, &err)))
        return false;
    tick->value = (double)number;
    return true;
}

static char *describe_rest(const struct report *report,
                           const struct bench_case *bench, json_t *settings,
                           const char *swept)
{
    char *title =
        bench->source == UNKNOWN
            ? text_copy(bench->workload)
            : text_format("%s: %s", report->result->sources[bench->source].file,
                          bench->workload);
    const char *key;
    json_t *value;
    json_object_foreach (settings, key, value)
        if (!text_equal(key, swept))
            analysis_append_setting(&title, key, value);
    return title;
}

static void add_stop(struct sweeps *sweeps, const struct report *report,
                     const struct benchmark_view *benchmark, const char *key)
{
    const struct bench_case *bench = benchmark->cases[0]->data;
    struct stop stop = {benchmark};
    if (!read_tick(json_object_get(benchmark->varied, key), &stop.tick))
        return;
    char *title = describe_rest(report, bench, benchmark->varied, key),
         *name = text_format("%s\n%s", title, key);
    json_t *known = json_object_get(sweeps->index, name);
    size_t at = known ? (size_t)json_integer_value(known) : sweeps->count;
    if (at >= sweeps->count) {
        json_object_set_new_nocheck(sweeps->index, name,
                                    json_integer((json_int_t)sweeps->count));
        *APPEND(sweeps->items, sweeps->count) =
            (struct sweep){key, text_copy(title)};
    }
    struct sweep *sweep = &sweeps->items[at];
    *APPEND(sweep->stops, sweep->stop_count) = stop;
    free(title);
    free(name);
}

static int compare_stops(const void *left, const void *right)
{
    double a = ((const struct stop *)left)->tick.value,
           b = ((const struct stop *)right)->tick.value;
    return (a > b) - (a < b);
}

static struct series *series_of(struct chart *chart,
                                const struct case_view *view)
{
    for (size_t i = 0; i < chart->series_count; i++)
        if (text_equal(chart->series[i].label, view->data->label))
            return &chart->series[i];
    return chart_add_case(chart, view, SERIES_CURVE);
}

static void add_chart(struct gallery *gallery, const struct report *report,
                      const struct sweep *sweep, const struct metric *metric)
{
    struct chart chart = {
        text_copy(sweep->title),
        {sweep->key, UNIT_COUNT, .logarithmic = true, .floating = true},
        {metric->title, metric->unit, .logarithmic = true}};
    for (size_t i = 0; i < sweep->stop_count; i++) {
        const struct stop *stop = &sweep->stops[i];
        axis_add_tick(&chart.x, stop->tick.value, stop->tick.label.text);
        for (size_t j = 0; j < stop->benchmark->case_count; j++) {
            const struct case_view *view = stop->benchmark->cases[j];
            struct summary summary = report_summary(report, view, metric);
            series_add(series_of(&chart, view), stop->tick.value, summary.mean,
                       summary.error);
        }
    }
    gallery_add(gallery, &chart);
}

void charts_sweeps(struct gallery *gallery, const struct report *report)
{
    struct sweeps sweeps = {.index = json_object()};
    for (size_t i = 0; i < report->analysis->benchmark_count; i++) {
        const struct benchmark_view *benchmark =
            &report->analysis->benchmarks[i];
        const char *key;
        json_t *value;
        json_object_foreach (benchmark->varied, key, value)
            add_stop(&sweeps, report, benchmark, key);
    }
    for (size_t i = 0; i < sweeps.count; i++) {
        struct sweep *sweep = &sweeps.items[i];
        qsort(sweep->stops, sweep->stop_count, sizeof *sweep->stops,
              compare_stops);
        if (sweep->stop_count > 1) {
            add_chart(gallery, report, sweep, report->analysis->score);
            add_chart(gallery, report, sweep, metric_named("peak_rss_bytes"));
        }
        free(sweep->title);
        free(sweep->stops);
    }
    free(sweeps.items);
    json_decref(sweeps.index);
}
