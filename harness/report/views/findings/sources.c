#include <math.h>

#include "harness/model/match.h"
#include "harness/report/views/views.h"

/* One benchmark on one allocator, in each file that has it. */
struct line {
    const struct case_view *first;
    const struct case_view **by_source;
};

static struct line *gather(const struct report *report, size_t *count)
{
    const struct result *result = report->result;
    size_t *firsts = result_first_matches(
        result, MATCH_THREADS | MATCH_REVISION | MATCH_LABEL);
    struct line *lines = memory_new(result->case_count, sizeof *lines);
    struct line **latest =
        memory_new(result->case_count, sizeof(struct line *));
    for (size_t i = 0; i < result->case_count; i++) {
        const struct case_view *view = &report->analysis->cases[i];
        struct line *line = latest[firsts[i]];
        if (!line || line->by_source[view->data->source]) {
            line = &lines[(*count)++];
            line->first = view;
            line->by_source =
                memory_new(result->source_count, sizeof(struct case_view *));
            latest[firsts[i]] = line;
        }
        line->by_source[view->data->source] = view;
    }
    free(latest);
    free(firsts);
    return lines;
}

static struct brief show(const struct report *report,
                         const struct case_view *view,
                         const struct metric *metric, double factor)
{
    if (!view)
        return brief_format("-");
    if (view->data->status != STATUS_OK)
        return brief_format("%s", status_names[view->data->status]);
    struct summary summary = report_summary(report, view, metric);
    if (!isfinite(summary.error))
        return units_number(summary.mean * factor);
    return brief_format("%s ± %s", units_number(summary.mean * factor).text,
                        units_number(summary.error * factor).text);
}

static void add_table(struct document *document, const struct report *report,
                      const char *title, const struct metric *metric,
                      double factor)
{
    const struct result *result = report->result;
    struct table table = {0};
    table_key(&table, "Benchmark");
    table_key(&table, "Allocator");
    for (size_t i = 0; i < result->source_count; i++)
        table_column(&table, "%s", result->sources[i].file);
    size_t count = 0;
    struct line *lines = gather(report, &count);
    for (size_t i = 0; i < count; i++) {
        char *name = view_benchmark_title(report, lines[i].first->benchmark);
        table_text(&table, name);
        table_text(&table, lines[i].first->data->label);
        for (size_t source = 0; source < result->source_count; source++)
            table_text(
                &table,
                show(report, lines[i].by_source[source], metric, factor).text);
        free(name);
        free(lines[i].by_source);
    }
    free(lines);
    document_add_table(document, title, &table);
}

void view_sources(struct document *document, const struct report *report)
{
    struct score_unit unit = report->unit;
    add_table(document, report, brief_format("Score (%s)", unit.name.text).text,
              report->analysis->score, unit.factor);
    add_table(document, report, "Peak RSS (MiB)",
              metric_named("peak_rss_bytes"), 1.0 / MIB);
    document_add(document, BLOCK_TEXT,
                 "These are separate runs. An interval covers the noise within "
                 "them, and not a machine's drift from one to the next, so "
                 "judge a change of code with gate.");
}
