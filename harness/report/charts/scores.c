/* Charts of the score: for each allocator, against memory, over the suite. */
#include <math.h>

#include "harness/analysis/scorecard.h"
#include "harness/report/charts/charts.h"
#include "harness/report/views/phrases.h"

char *chart_title(const struct report *report,
                  const struct benchmark_view *benchmark, const char *detail)
{
    char *name = view_benchmark_title(report, benchmark), *title = NULL;
    int64_t source = benchmark->cases[0]->data->source;
    const char *parts[] = {
        source == UNKNOWN ? "" : report->result->sources[source].file, name,
        detail};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        if (*parts[i])
            text_append(&title, ": ", "%s", parts[i]);
    free(name);
    return title;
}

/* In a race, the interval is that of its ratio to the best. */
static double figure_error(const struct case_view *view)
{
    return case_raced(view->data)
               ? view->figure * log(view->relative.high / view->relative.value)
               : view->score.error;
}

struct chart chart_of_scores(const struct report *report,
                             const struct benchmark_view *benchmark)
{
    const struct metric *score = report->analysis->score;
    struct chart chart = {chart_title(report, benchmark, ""),
                          axis_of_metric(score)};
    struct case_view **order = benchmark_by_standing(benchmark);
    for (size_t i = 0; i < benchmark->case_count; i++) {
        const struct bench_case *bench = order[i]->data;
        bool ok = bench->status == STATUS_OK;
        struct brief figure =
            ok ? view_score(report, order[i])
               : brief_format("%s", status_names[bench->status]);
        if (ok && case_is_reference(bench))
            figure = brief_format("reference, %s", figure.text);
        struct chart_row *row =
            chart_add_row(&chart, bench->label, figure.text);
        row->allocator = bench->label;
        row->alarming = !ok;
        row->value = order[i]->figure;
        row->low = row->value - figure_error(order[i]);
        row->high = row->value + figure_error(order[i]);
        row->dots = ok ? case_view_dots(report->analysis, order[i]) : NULL;
        row->dot_count = ok ? bench->fork_count : 0;
    }
    free(order);
    return chart;
}

void charts_scores(struct gallery *gallery, const struct report *report)
{
    for (size_t i = 0; i < report->analysis->benchmark_count; i++) {
        struct chart chart =
            chart_of_scores(report, &report->analysis->benchmarks[i]);
        gallery_add(gallery, &chart);
    }
}

void charts_tradeoffs(struct gallery *gallery, const struct report *report)
{
    const struct metric *cost = report->analysis->cost,
                        *rss = metric_named("peak_rss_bytes");
    for (size_t i = 0; i < report->analysis->benchmark_count; i++) {
        const struct benchmark_view *benchmark =
            &report->analysis->benchmarks[i];
        if (benchmark->ranked_count < 2)
            continue;
        struct chart chart = {chart_title(report, benchmark, ""),
                              axis_of_metric(rss), axis_of_metric(cost)};
        for (size_t j = 0; j < benchmark->case_count; j++) {
            const struct case_view *view = benchmark->cases[j];
            struct summary time = report_summary(report, view, cost);
            if (case_raced(view->data) && cost == report->analysis->score)
                time = (struct summary){.mean = view->figure,
                                        .error = figure_error(view)};
            series_add(chart_add_case(&chart, view, SERIES_MARKERS),
                       report_summary(report, view, rss).mean, time.mean,
                       time.error);
        }
        gallery_add(gallery, &chart);
    }
}

static void add_scorecard(struct gallery *gallery, const struct report *report,
                          const struct metric *metric, const char *title)
{
    struct scorecard card;
    scorecard_init(&card, report->analysis, metric);
    struct chart chart = {text_copy(title),
                          {"Relative to the best over all", UNIT_RATIO,
                           .logarithmic = true, .floating = true}};
    for (size_t i = 0; i < card.entry_count; i++) {
        const struct scorecard_entry *entry = &card.entries[i];
        if (case_is_reference(report->analysis->benchmarks->cases[i]->data))
            continue;
        struct ratio overall = card.overall.ranking.standings[i].relative;
        struct brief figure =
            entry->missing
                ? brief_format("%zu did not finish", entry->missing)
                : brief_format("%sx", units_number(overall.value).text);
        struct chart_row *row =
            chart_add_row(&chart, entry->label, figure.text);
        row->allocator = entry->label;
        row->alarming = entry->missing > 0;
        row->value = overall.value;
        for (size_t j = 0;
             card.overall.best < card.entry_count && j < card.benchmark_count;
             j++) {
            const struct standing *standings =
                card.answers[j].ranking.standings;
            *APPEND(row->dots, row->dot_count) =
                standings[i].relative.value /
                standings[card.overall.best].relative.value;
        }
    }
    scorecard_release(&card);
    gallery_add(gallery, &chart);
}

void charts_scorecard(struct gallery *gallery, const struct report *report)
{
    if (!report_has_scorecard(report))
        return;
    add_scorecard(gallery, report, report->analysis->cost, "Time");
    add_scorecard(gallery, report, metric_named("peak_rss_bytes"), "Peak RSS");
}
