#include <math.h>

#include "harness/report/views/parts.h"
#include "harness/report/views/views.h"

static struct brief show_bytes(int64_t bytes)
{
    return bytes == UNKNOWN ? brief_format("%s", "")
                            : units_bytes((double)bytes);
}

static const char *part_title(const struct diagnosis *diagnosis)
{
    static const char *const titles[] = {
        [GROWING_RSS] = "RSS",           [GROWING_LIVE] = "live",
        [GROWING_HOLES] = "holes",       [GROWING_IDLE] = "idle",
        [GROWING_OWN_MAPS] = "own maps", [GROWING_STACKS] = "stacks"};
    bool is_leak = diagnosis->verdict == DIAGNOSIS_PROGRAM_LEAK;
    return titles[diagnosis->part != GROWING_UNSAID ? diagnosis->part
                  : is_leak                         ? GROWING_LIVE
                                                    : GROWING_RSS];
}

static void add_diagnosis(struct table *table, const struct bench_case *bench)
{
    const struct diagnosis *diagnosis = bench->diagnosis;
    table_text(table, diagnosis ? diagnosis_names[diagnosis->verdict]
                                : status_names[bench->status]);
    double rate = diagnosis ? round(diagnosis->growth_bytes_per_second) : NAN;
    table_text(table, diagnosis && isfinite(rate) ? part_title(diagnosis) : "");
    if (diagnosis && isfinite(diagnosis->high))
        table_cell(table, "%s ± %s", units_bytes(rate).text,
                   units_bytes(round(diagnosis->high - rate)).text);
    else
        table_text(table, isfinite(rate) ? units_bytes(rate).text : "");
    bool rss_is_faster = diagnosis && diagnosis_is_alarm(diagnosis) &&
                         diagnosis->rss_growth_bytes_per_second > 1.1 * rate;
    table_text(
        table,
        rss_is_faster
            ? units_bytes(round(diagnosis->rss_growth_bytes_per_second)).text
            : "");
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

static void add_site(struct document *document, const struct site *site)
{
    const char *fate = site->kind == SITE_MAPS     ? ", mapped"
                       : site->kind == SITE_STACKS ? ", stacks"
                       : site->lost == MAYBE_YES   ? ", lost"
                       : site->lost == MAYBE_NO    ? ", held"
                                                   : "";
    document_add(document, BLOCK_TEXT, "%s/s, to %s%s: %s%s%s%s%s",
                 units_bytes(round(site->growth_bytes_per_second)).text,
                 show_bytes(site->live_bytes).text, fate, site->function,
                 site->location ? " at " : "",
                 site->location ? site->location : "",
                 site->callers ? ", called by " : "",
                 site->callers ? site->callers : "");
}

static void add_sites(struct document *document, const struct report *report,
                      const struct bench_case *bench)
{
    enum { MOST_SHOWN = 3 };
    const struct diagnosis *diagnosis = bench->diagnosis;
    if (!diagnosis || diagnosis->site_count == 0)
        return;
    document_add(document, BLOCK_HEADING, "Functions whose memory grows, on %s",
                 bench->label);
    size_t shown = report->style.details
                       ? diagnosis->site_count
                       : LESSER(diagnosis->site_count, MOST_SHOWN);
    for (size_t i = 0; i < shown; i++)
        add_site(document, &diagnosis->sites[i]);
    int64_t more = (int64_t)(diagnosis->site_count - shown) +
                   GREATER(diagnosis->more_sites, 0);
    if (more > 0)
        document_add(document, BLOCK_TEXT, "And %s more%s.",
                     units_count(more).text,
                     shown < diagnosis->site_count ? "; see --details" : "");
}

static void add_parts(struct table *table, const struct report *report,
                      const struct case_view *view)
{
    const struct memory_parts *both[] = {view->data->diagnosis->start,
                                         view->data->diagnosis->end};
    for (size_t i = 0; i < COUNT_OF(both); i++) {
        if (!both[i])
            continue;
        view_case_cells(table, report, view);
        table_text(table, i == 0 ? "start" : "end");
        view_parts_cells(table, both[i]);
    }
}

static void add_others(struct document *document,
                       const struct bench_case *bench)
{
    char *others = bench->diagnosis && bench->diagnosis->end
                       ? view_parts_of_other(bench->diagnosis->end)
                       : NULL;
    if (others)
        document_add(document, BLOCK_TEXT, "Other, at the end, on %s: %s.",
                     bench->label, others);
    free(others);
}

static void add_findings(struct document *document, const struct report *report,
                         bool of_alarms)
{
    for (size_t i = 0; i < report->result->case_count; i++) {
        const struct case_view *view = &report->analysis->cases[i];
        const struct diagnosis *diagnosis = view->data->diagnosis;
        if (!diagnosis || diagnosis_is_alarm(diagnosis) != of_alarms)
            continue;
        char *title = view_benchmark_title(report, view->benchmark);
        document_add(document, BLOCK_FINDING, "%s%s%s: %s: %s.", title,
                     *title ? " on " : "", view->data->label,
                     diagnosis_names[diagnosis->verdict], diagnosis->message);
        if (diagnosis->remark)
            document_add(document, BLOCK_TEXT, "On %s, %s.", view->data->label,
                         diagnosis->remark);
        if (view->data->command &&
            (diagnosis->remark ||
             diagnosis->verdict == DIAGNOSIS_ALLOCATOR_GROWTH))
            document_add(document, BLOCK_TEXT,
                         "gcbench memory, on the same command, says why and "
                         "what would give it back.");
        if (diagnosis_is_alarm(diagnosis) && view->data->fork_count > 0 &&
            view->data->forks->blind_spot)
            document_add(document, BLOCK_TEXT, "There may be more: %s.",
                         view->data->forks->blind_spot);
        free(title);
    }
}

void view_soak(struct document *document, const struct report *report)
{
    struct table verdicts = {0}, sizes = {0}, parts = {0}, holders = {0};
    view_case_keys(&verdicts, report);
    table_columns(&verdicts,
                  "Diagnosis,Part,Growth each second,Of RSS,Until limit");
    view_case_keys(&parts, report);
    table_key(&parts, "At");
    view_parts_columns(&parts);
    view_case_keys(&sizes, report);
    table_columns(&sizes, "At,RSS,Heap,Live,Reachable");
    view_case_keys(&holders, report);
    table_key(&holders, "Structure");
    table_columns(&holders, "At first,At last,Share");
    for (size_t i = 0; i < report->result->case_count; i++) {
        const struct case_view *view = &report->analysis->cases[i];
        view_case_cells(&verdicts, report, view);
        add_diagnosis(&verdicts, view->data);
        if (view->data->fork_count == 0 || view->data->forks->vitals_count == 0)
            continue;
        if (view->data->diagnosis && view->data->diagnosis->end) {
            add_parts(&parts, report, view);
            continue;
        }
        view_case_cells(&sizes, report, view);
        add_sizes(&sizes, view->data->forks);
        add_holders(&holders, report, view);
    }
    add_findings(document, report, true);
    add_findings(document, report, false);
    document_add(document, BLOCK_HEADING, "Soak of %s",
                 report->analysis->benchmark_count == 1
                     ? report->analysis->benchmarks->name
                     : "several benchmarks");
    document_add(
        document, BLOCK_TEXT,
        "Growth is from the end of the run's first third, at %s confidence.",
        view_percent(report->result->confidence).text);
    document_add_table(document, NULL, &verdicts);
    document_add_table(document, "Memory at the last full reading", &sizes);
    document_add_table(document, "What holds the live data", &holders);
    document_add_table(document, "Where the memory is", &parts);
    for (size_t i = 0; i < report->result->case_count; i++)
        add_others(document, &report->result->cases[i]);
    for (size_t i = 0; i < report->result->case_count; i++)
        add_sites(document, report, &report->result->cases[i]);
}
