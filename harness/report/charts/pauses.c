/* Curves whose points are metrics: percentiles, and windows of time. */
#include <math.h>

#include "harness/report/charts/charts.h"

/* Goes through the metrics whose names start with `prefix`. */
struct profile {
    const char *prefix;
    enum metric_topic topic;
    const char *title;
    struct axis x, y;
};

static void add_profile(struct gallery *gallery, const struct report *report,
                        const struct benchmark_view *benchmark,
                        const struct profile *profile)
{
    struct chart chart = {chart_title(report, benchmark, profile->title),
                          profile->x, profile->y};
    for (size_t i = 0; i < benchmark->case_count; i++)
        chart_add_case(&chart, benchmark->cases[i], SERIES_CURVE);
    for (const struct metric *metric = metric_list; metric->name; metric++) {
        if (metric->topic != profile->topic ||
            !text_starts_with(metric->name, profile->prefix))
            continue;
        double x = (double)chart.x.tick_count;
        axis_add_tick(&chart.x, x,
                      profile->x.unit == UNIT_NS
                          ? units_exact_time((uint64_t)metric->number).text
                          : metric->title);
        for (size_t i = 0; i < benchmark->case_count; i++) {
            struct summary summary =
                report_summary(report, benchmark->cases[i], metric);
            series_add(&chart.series[i], x,
                       metric->show_worst ? summary.max : summary.mean, NAN);
        }
    }
    gallery_add(gallery, &chart);
}

void charts_pauses(struct gallery *gallery, const struct report *report)
{
    static const struct profile
        pauses = {"pause_",
                  TOPIC_PAUSES,
                  "pauses",
                  {"Percentile", UNIT_COUNT, .floating = true},
                  {"Pause", UNIT_NS, .logarithmic = true}},
        utilisation = {"mmu_",
                       TOPIC_PAUSES,
                       "minimum mutator utilisation",
                       {"Window", UNIT_NS, .floating = true},
                       {"Left to the program", UNIT_SHARE, .reach = 1}};
    for (size_t i = 0; i < report->analysis->benchmark_count; i++) {
        const struct benchmark_view *benchmark =
            &report->analysis->benchmarks[i];
        add_profile(gallery, report, benchmark, &pauses);
        add_profile(gallery, report, benchmark, &utilisation);
    }
}

void charts_latency(struct gallery *gallery, const struct report *report)
{
    static const struct profile latency = {
        "latency_",
        TOPIC_LATENCY,
        "",
        {"Percentile", UNIT_COUNT, .floating = true},
        {"Latency", UNIT_NS, .logarithmic = true}};
    for (size_t i = 0; i < report->analysis->benchmark_count; i++)
        add_profile(gallery, report, &report->analysis->benchmarks[i],
                    &latency);
}

void charts_requests(struct gallery *gallery, const struct report *report)
{
    static const struct profile requests = {
        "request_",
        TOPIC_REQUESTS,
        "",
        {"Percentile", UNIT_COUNT, .floating = true},
        {"Time from when it was due", UNIT_NS, .logarithmic = true}};
    for (size_t i = 0; i < report->analysis->benchmark_count; i++)
        add_profile(gallery, report, &report->analysis->benchmarks[i],
                    &requests);
}
