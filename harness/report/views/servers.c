/* What a server costs under its load. */
#include <math.h>

#include "harness/report/views/views.h"

/* Two or three forks bound nothing that is worth showing. */
static struct brief with_error(struct brief mean, struct summary summary)
{
    double share = summary.error / summary.mean;
    if (summary.n == 0)
        return brief_format("%s", "");
    if (share < 0.5)
        return brief_format("%s ±%.0f%%", mean.text, ceil(100 * share));
    return summary.n > 1 && summary.max > 1.05 * summary.min
               ? brief_format("%s-%s", units_bytes(summary.min).text,
                              units_bytes(summary.max).text)
               : mean;
}

static void add_rows(struct table *table, const struct report *report,
                     const struct benchmark_view *benchmark)
{
    const struct metric *cpu = metric_named("cpu_ns");
    struct answer by_cpu = benchmark_answer(benchmark, cpu);
    struct case_view **order = benchmark_by_standing(benchmark);
    for (size_t i = 0;
         i < benchmark->case_count && order[i]->data->status == STATUS_OK;
         i++) {
        const struct standing *standing = by_cpu.ranking.standings;
        for (size_t j = 0; benchmark->cases[j] != order[i]; j++)
            standing++;
        struct summary time = report_summary(report, order[i], cpu),
                       kept = report_summary(report, order[i],
                                             metric_named("kept_rss_bytes"));
        struct brief peak = view_peak(report, order[i]);
        view_case_cells(table, report, order[i]);
        table_text(table, time.n == 0 ? ""
                                      : units_time(standing->figure > 0
                                                       ? standing->figure
                                                       : time.mean)
                                            .text);
        table_text(table, benchmark->ranked_count < 2 ? ""
                          : !standing->best
                              ? view_bounded_ratio(standing->relative).text
                          : by_cpu.ranking.tied_count == 1 ? "least"
                                                           : "1.00");
        table_text(table,
                   strchr(peak.text, '-')
                       ? peak.text
                       : with_error(peak, report_summary(
                                              report, order[i],
                                              metric_named("peak_rss_bytes")))
                             .text);
        table_text(table, with_error(units_bytes(round(kept.mean)), kept).text);
    }
    free(order);
    free(by_cpu.ranking.standings);
}

void view_servers(struct document *document, const struct report *report)
{
    struct table table = {0};
    view_case_keys(&table, report);
    table_columns(&table, "CPU,Relative CPU,Peak RSS,Kept RSS");
    for (size_t i = 0; i < report->analysis->benchmark_count; i++)
        if (case_is_server(report->analysis->benchmarks[i].data[0]))
            add_rows(&table, report, &report->analysis->benchmarks[i]);
    document_add_table(document,
                       "The server's CPU time under its load, and its RSS then "
                       "and once settled",
                       &table);
}
