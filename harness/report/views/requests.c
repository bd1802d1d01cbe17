/* The time that requests took, beside what it cost. */
#include "harness/report/views/views.h"

static void add_row(struct table *table, const struct report *report,
                    const struct case_view *view)
{
    view_case_cells(table, report, view);
    for (const struct metric *metric = metric_list; metric->name; metric++)
        if (metric->topic == TOPIC_REQUESTS)
            table_text(table,
                       units_time(metric->show_worst
                                      ? report_summary(report, view, metric).max
                                      : case_geometric_mean(view->data, metric))
                           .text);
    struct summary cpu = report_summary(report, view, metric_named("cpu_ns"));
    table_text(table, cpu.n > 0 ? units_time(cpu.mean).text : "");
    table_text(table, view_peak(report, view).text);
}

void view_requests(struct document *document, const struct report *report)
{
    struct table table = {0};
    view_case_keys(&table, report);
    for (const struct metric *metric = metric_list; metric->name; metric++)
        if (metric->topic == TOPIC_REQUESTS)
            table_column(&table, "%s", metric->title);
    table_columns(&table, "CPU,Peak RSS");
    for (size_t i = 0; i < report->analysis->benchmark_count; i++) {
        const struct benchmark_view *benchmark =
            &report->analysis->benchmarks[i];
        struct case_view **order = benchmark_by_standing(benchmark);
        for (size_t j = 0; j < benchmark->case_count; j++)
            if (order[j]->data->status == STATUS_OK &&
                case_rate(order[j]->data) > 0)
                add_row(&table, report, order[j]);
        free(order);
    }
    document_add_table(
        document,
        "A request's time from when it was due, and the CPU time of a pass",
        &table);
}
