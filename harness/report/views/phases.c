#include <inttypes.h>
#include <math.h>

#include "harness/report/views/views.h"

enum phase_figure { FIGURE_WALL, FIGURE_CPU };

static void add_label(struct table *table, const struct phase_sample *phase)
{
    table_text(table, phase_title(phase).text);
    table_text(table, phase->threads == UNKNOWN
                          ? ""
                          : units_count(phase->threads).text);
    table_text(table,
               phase->trees == UNKNOWN ? "" : units_count(phase->trees).text);
    table_text(table, phase->check == UNKNOWN
                          ? ""
                          : brief_format("%" PRId64, phase->check).text);
}

static void add_table(struct document *document, const struct report *report,
                      const struct benchmark_view *benchmark,
                      enum phase_figure figure)
{
    const struct iteration *model = benchmark_first_iteration(benchmark);

    struct table table = {0};
    table_key(&table, "Phase");
    table_key(&table, "Threads");
    table_key(&table, "Trees");
    table_key(&table, "Check");
    for (size_t i = 0; i < benchmark->case_count; i++)
        table_column(&table, "%s", benchmark->cases[i]->data->label);
    for (size_t row = 0; row < model->phase_count; row++) {
        add_label(&table, &model->phases[row]);
        for (size_t i = 0; i < benchmark->case_count; i++) {
            struct phase_means means =
                summary_of_phase(benchmark->cases[i]->data, row);
            double ns = figure == FIGURE_WALL ? means.wall_ns : means.cpu_ns;
            table_text(&table, isfinite(ns)
                                   ? units_number(ns / (double)MS_NS).text
                                   : "");
        }
    }
    char *name = view_benchmark_title(report, benchmark);
    char *title = text_format("%s time by phase (ms)%s%s",
                              figure == FIGURE_WALL ? "Wall" : "CPU",
                              *name ? ": " : "", name);
    document_add_table(document, title, &table);
    free(name);
    free(title);
}

void view_phases(struct document *document, const struct report *report)
{
    const struct analysis *analysis = report->analysis;
    for (size_t i = 0; i < analysis->benchmark_count; i++) {
        const struct iteration *model =
            benchmark_first_iteration(&analysis->benchmarks[i]);
        if (!model || model->phase_count == 0 ||
            (analysis->benchmark_count > 1 && !report->style.details))
            continue;
        add_table(document, report, &analysis->benchmarks[i], FIGURE_WALL);
        /* Threads that wait for each other show their cost only in CPU time. */
        if (report->style.details || model->phases[0].threads != UNKNOWN)
            add_table(document, report, &analysis->benchmarks[i], FIGURE_CPU);
    }
}
