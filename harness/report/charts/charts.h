/* What a result shows, as charts. Each adds none if it lacks the data. */
#ifndef GCBENCH_REPORT_CHARTS_CHARTS_H
#define GCBENCH_REPORT_CHARTS_CHARTS_H

#include "harness/report/charts/chart.h"
#include "harness/report/report.h"

/* A chart or more for each benchmark. */
void charts_scores(struct gallery *gallery, const struct report *report);
void charts_phases(struct gallery *gallery, const struct report *report);
void charts_memory(struct gallery *gallery, const struct report *report);
void charts_pauses(struct gallery *gallery, const struct report *report);
void charts_latency(struct gallery *gallery, const struct report *report);
void charts_requests(struct gallery *gallery, const struct report *report);
void charts_tradeoffs(struct gallery *gallery, const struct report *report);

/* Across benchmarks. */
void charts_sweeps(struct gallery *gallery, const struct report *report);
void charts_boards(struct gallery *gallery, const struct report *report);
void charts_scorecard(struct gallery *gallery, const struct report *report);

/* What the judging commands found. */
void charts_tune(struct gallery *gallery, const struct report *report);
void charts_curves(struct gallery *gallery, const struct report *report);
void charts_soak(struct gallery *gallery, const struct report *report);
void charts_parts(struct gallery *gallery, const struct report *report);
void charts_compare(struct gallery *gallery, const struct report *report);
void charts_gate(struct gallery *gallery, const struct report *report);
void charts_noise(struct gallery *gallery, const struct report *report);

/* The scores of one benchmark, with every fork as a dot. */
struct chart chart_of_scores(const struct report *report,
                             const struct benchmark_view *benchmark);

/* What sets `benchmark` and its file apart, then `detail`; either may be "".
 * The caller frees it. */
char *chart_title(const struct report *report,
                  const struct benchmark_view *benchmark, const char *detail);

/* A series named and coloured for a case's allocator. */
static inline struct series *chart_add_case(struct chart *chart,
                                            const struct case_view *view,
                                            enum series_style style)
{
    const char *label = view->data->label;
    return chart_add_series(chart, label, label, style);
}

static inline struct axis axis_of_metric(const struct metric *metric)
{
    return (struct axis){metric->title, metric->unit};
}

#endif
