#include <inttypes.h>
#include <math.h>

#include "harness/report/views/views.h"

static const struct {
    const char *title;
    bool routine; /* Left out of a sweep or a short report. */
} topics[TOPIC_COUNT] = {
    [TOPIC_OWN] = {"Scores", false},
    [TOPIC_LATENCY] = {"Latency of one allocation", false},
    [TOPIC_COST] = {"Cost of one pass", true},
    [TOPIC_MEMORY] = {"Memory", true},
    [TOPIC_RELEASE] = {"Memory kept after release", false},
    [TOPIC_RESIZE] = {"Resizes that moved a block, in one pass", false},
    [TOPIC_SHARING] = {"Blocks on a cache line with another thread's", false},
    [TOPIC_COLLECTOR] = {"Collections in one pass", false},
    [TOPIC_RUNTIME] = {"A runtime before it is warm, and before any work",
                       false},
    [TOPIC_PAUSES] = {"Pauses, and minimum mutator utilisation (MMU)", true},
    [TOPIC_COUNTERS] = {"Hardware counters, per allocation", false},
};

static struct brief show(const struct metric *metric, struct summary summary)
{
    if (summary.n == 0)
        return brief_format("%s", "");
    if (metric->show_error && isfinite(summary.error) && summary.mean > 0)
        return brief_format("%s ±%.0f%%",
                            metric_show(metric, summary.mean).text,
                            ceil(100 * summary.error / summary.mean));
    return metric_show(metric, metric->show_worst ? summary.max : summary.mean);
}

/* The longest of all calls mostly times the kernel's scheduler. */
static bool is_column(const struct report *report, const struct metric *metric,
                      enum metric_topic topic)
{
    return metric->topic == topic &&
           (topic != TOPIC_LATENCY || !metric->show_worst ||
            report->style.details);
}

static void add_row(struct table *table, const struct report *report,
                    const struct case_view *view, enum metric_topic topic)
{
    struct words cells = {0};
    bool any = false;
    for (const struct metric *metric = NULL;
         (metric = result_next_metric(report->result, metric));) {
        if (!is_column(report, metric, topic))
            continue;
        struct summary summary = report_summary(report, view, metric);
        words_add(&cells, "%s", show(metric, summary).text);
        any |= summary.n > 0;
    }
    if (any) {
        view_case_cells(table, report, view);
        words_add_all(&table->cells, &cells);
    }
    words_free(&cells);
}

static void add_clock_cost(struct document *document,
                           const struct result *result)
{
    for (size_t i = 0; i < result->case_count; i++) {
        const struct fork *fork = case_first_fork(&result->cases[i]);
        if (fork && fork->clock_ns != UNKNOWN) {
            document_add(
                document, BLOCK_TEXT,
                "Each latency includes the clock's own cost, about %" PRId64
                " ns; reading it also slows the whole pass.",
                fork->clock_ns);
            return;
        }
    }
}

static void add_worst_calls(struct document *document,
                            const struct report *report)
{
    struct table table = {0};
    view_case_keys(&table, report);
    table_column(&table, "Worst call");
    for (size_t i = 0; i < report->result->case_count; i++) {
        const struct case_view *view = &report->analysis->cases[i];
        if (view->data->status != STATUS_OK ||
            (view->data->worst_call_ns == UNKNOWN &&
             view->data->fork_count > 1))
            continue;
        view_case_cells(&table, report, view);
        table_text(&table,
                   view->data->fork_count > 1
                       ? units_time((double)view->data->worst_call_ns).text
                       : "needs two forks");
    }
    document_add_table(
        document,
        "The longest allocation or release that was slow in every fork",
        &table);
}

static bool is_shown_elsewhere(const struct report *report,
                               enum metric_topic topic)
{
    if (topic == TOPIC_COLLECTOR)
        return report_is_short(report) && report_offers_choice(report) &&
               report->analysis->benchmark_count == 1;
    if (topic == TOPIC_REQUESTS)
        return true;
    if (topic == TOPIC_OWN)
        return report->result->score_count == 1 &&
               report->analysis->score->topic == TOPIC_OWN;
    return topic == TOPIC_RELEASE && report_has_server(report);
}

void view_metrics(struct document *document, const struct report *report)
{
    bool is_short = report_is_short(report);
    bool is_sweep = report->analysis->benchmark_count > 1;
    bool brief = is_short || (is_sweep && !report->style.details);
    for (enum metric_topic topic = TOPIC_OWN; topic < TOPIC_COUNT; topic++) {
        if ((brief && topics[topic].routine) ||
            is_shown_elsewhere(report, topic))
            continue;
        struct table table = {0};
        view_case_keys(&table, report);
        for (const struct metric *metric = NULL;
             (metric = result_next_metric(report->result, metric));)
            if (is_column(report, metric, topic))
                table_column(&table, "%s", metric->title);
        for (size_t i = 0; i < report->result->case_count; i++)
            add_row(&table, report, &report->analysis->cases[i], topic);
        document_add_table(document, topics[topic].title, &table);
        if (topic == TOPIC_LATENCY && report->result->mode == MODE_SAMPLE) {
            add_worst_calls(document, report);
            add_clock_cost(document, report->result);
        }
    }
}
