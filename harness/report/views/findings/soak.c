#include <math.h>

#include "harness/report/views/views.h"

static struct brief show_bytes(int64_t bytes)
{
    return bytes == UNKNOWN ? brief_format("%s", "")
                            : units_bytes((double)bytes);
}

static void add_diagnosis(struct table *table, const struct bench_case *bench)
{
    const struct diagnosis *diagnosis = bench->diagnosis;
    table_text(table, diagnosis ? diagnosis_names[diagnosis->verdict]
                                : status_names[bench->status]);
    if (diagnosis && isfinite(diagnosis->growth_bytes_per_second))
        table_cell(table, "%s ± %s",
                   units_bytes(round(diagnosis->growth_bytes_per_second)).text,
                   units_bytes(round(diagnosis->high -
                                     diagnosis->growth_bytes_per_second))
                       .text);
    else
        table_text(table, "");
    int64_t until_ns = diagnosis ? diagnosis->until_limit_ns : UNKNOWN;
    table_text(table, until_ns == UNKNOWN ? ""
                      : until_ns == 0     ? "reached"
                                          : units_time((double)until_ns).text);
}

/* From one reading, so that they compare; the last that has them all. */
static void add_sizes(struct table *table, const struct fork *fork)
{
    const struct vitals *last = &fork->vitals[fork->vitals_count - 1],
                        *full = last;
    while (full > fork->vitals && full->heap_bytes == UNKNOWN &&
           full->reachable_bytes == UNKNOWN)
        full--;
    if (full->heap_bytes == UNKNOWN && full->reachable_bytes == UNKNOWN)
        full = last;
    table_text(table, units_time((double)full->at_ns).text);
    table_text(table, show_bytes(full->rss_bytes).text);
    table_text(table, show_bytes(full->heap_bytes).text);
    table_text(table, show_bytes(full->live_bytes).text);
    table_text(table, show_bytes(full->reachable_bytes).text);
}

static void add_holders(struct table *table, const struct report *report,
                        const struct case_view *view)
{
    const struct fork *fork = view->data->forks;
    double total_bytes = 0;
    for (size_t i = 0; i < fork->holder_count; i++)
        total_bytes += (double)fork->holders[i].live_bytes;
    for (size_t i = 0; i < fork->holder_count; i++) {
        const struct holder *holder = &fork->holders[i];
        view_case_cells(table, report, view);
        table_text(table, holder->name);
        table_text(table, show_bytes(holder->first_bytes).text);
        table_text(table, show_bytes(holder->live_bytes).text);
        table_cell(table, "%.1f%%",
                   100 * (double)holder->live_bytes / fmax(total_bytes, 1));
    }
}

static void add_sites(struct document *document, const struct report *report)
{
    enum { MOST_SHOWN = 3 };
    for (size_t i = 0; i < report->result->case_count; i++) {
        const struct bench_case *bench = &report->result->cases[i];
        size_t count = bench->diagnosis ? bench->diagnosis->site_count : 0;
        if (count > 0)
            document_add(document, BLOCK_HEADING,
                         "Functions whose live bytes grow, on %s",
                         bench->allocator.label);
        for (size_t j = 0;
             j < count && (j < MOST_SHOWN || report->style.details); j++) {
            const struct site *site = &bench->diagnosis->sites[j];
            document_add(document, BLOCK_TEXT, "%s/s, to %s: %s%s%s%s%s",
                         units_bytes(round(site->growth_bytes_per_second)).text,
                         show_bytes(site->live_bytes).text, site->function,
                         site->location ? " at " : "",
                         site->location ? site->location : "",
                         site->callers ? ", called by " : "",
                         site->callers ? site->callers : "");
        }
    }
}

static void add_findings(struct document *document, const struct report *report)
{
    for (size_t i = 0; i < report->result->case_count; i++) {
        const struct case_view *view = &report->analysis->cases[i];
        const struct diagnosis *diagnosis = view->data->diagnosis;
        if (!diagnosis)
            continue;
        char *title = view_benchmark_title(report, view->benchmark);
        document_add(document, BLOCK_FINDING, "%s%s%s: %s: %s.", title,
                     *title ? " on " : "", view->data->allocator.label,
                     diagnosis_names[diagnosis->verdict], diagnosis->message);
        free(title);
    }
}

void view_soak(struct document *document, const struct report *report)
{
    struct table verdicts = {0}, sizes = {0}, holders = {0};
    view_case_keys(&verdicts);
    table_columns(&verdicts, "Diagnosis,Growth each second,Until limit");
    view_case_keys(&sizes);
    table_columns(&sizes, "At,RSS,Heap,Live,Reachable");
    view_case_keys(&holders);
    table_key(&holders, "Structure");
    table_columns(&holders, "At first,At last,Share");
    for (size_t i = 0; i < report->result->case_count; i++) {
        const struct case_view *view = &report->analysis->cases[i];
        view_case_cells(&verdicts, report, view);
        add_diagnosis(&verdicts, view->data);
        if (view->data->fork_count == 0 || view->data->forks->vitals_count == 0)
            continue;
        view_case_cells(&sizes, report, view);
        add_sizes(&sizes, view->data->forks);
        add_holders(&holders, report, view);
    }
    document_add(document, BLOCK_HEADING, "Soak of %s",
                 report->analysis->benchmark_count == 1
                     ? report->analysis->benchmarks->name
                     : "several benchmarks");
    document_add(document, BLOCK_TEXT,
                 "Growth is of live data for a leak, and otherwise of RSS, at "
                 "%s confidence.",
                 view_percent(report->result->confidence).text);
    document_add_table(document, NULL, &verdicts);
    add_findings(document, report);
    document_add_table(document, "Memory at the last full reading", &sizes);
    document_add_table(document, "What holds the live data", &holders);
    add_sites(document, report);
}
