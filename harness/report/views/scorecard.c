#include <ctype.h>
#include <gsl/gsl_sort_double.h>
#include <math.h>

#include "harness/analysis/scorecard.h"
#include "harness/report/views/views.h"

/* '*' marks a clear best, and '=' all that cannot be told from the best. */
static struct brief show(double ratio, struct standing standing,
                         size_t ranked_count, size_t tied_count)
{
    return brief_format("%s%s",
                        !standing.tied || ranked_count < 2 ? ""
                        : tied_count > 1                   ? "="
                                                           : "*",
                        units_number(ratio).text);
}

static bool is_shown(const struct report *report, size_t index)
{
    return !case_is_reference(
        report->analysis->benchmarks[0].cases[index]->data);
}

static void add_matrix(struct document *document, const struct report *report,
                       const struct scorecard *card, const char *title)
{
    struct table table = {0};
    table_key(&table, "Benchmark");
    for (size_t i = 0; i < card->entry_count; i++)
        if (is_shown(report, i))
            table_column(&table, "%s", card->entries[i].label);
    for (size_t row = 0; row < card->benchmark_count; row++) {
        const struct benchmark_view *benchmark =
            &report->analysis->benchmarks[row];
        char *name = view_benchmark_title(report, benchmark);
        table_text(&table, name);
        free(name);
        for (size_t i = 0; i < card->entry_count; i++) {
            enum status status = benchmark->cases[i]->data->status;
            struct standing standing = card->answers[row].ranking.standings[i];
            if (is_shown(report, i))
                table_text(&table,
                           status != STATUS_OK
                               ? status_names[status]
                               : show(standing.relative.value, standing,
                                      card->answers[row].ranking.ranked_count,
                                      card->answers[row].ranking.tied_count)
                                     .text);
        }
    }
    table_mark_next_row(&table);
    table_text(&table, "Geometric mean");
    for (size_t i = 0; i < card->entry_count; i++) {
        const struct scorecard_entry *entry = &card->entries[i];
        if (is_shown(report, i))
            table_text(&table,
                       entry->missing
                           ? brief_format("%zu missing", entry->missing).text
                           : show(entry->geometric_mean, entry->overall,
                                  card->ranked_count, card->tied_count)
                                 .text);
    }
    document_add_table(document, title, &table);
}

static void add_worst(struct table *table, const struct report *report,
                      const struct scorecard_entry *entry)
{
    char *name = entry->worst_benchmark
                     ? view_benchmark_title(report, entry->worst_benchmark)
                     : NULL;
    if (entry->missing)
        table_cell(table, "%zu did not finish", entry->missing);
    else
        table_cell(table, "%s %sx", name ? name : "",
                   units_number(entry->worst).text);
    free(name);
}

static void append_leader(char **sentence, const struct scorecard *card,
                          const char *quality)
{
    char *names = NULL;
    for (size_t i = 0; i < card->entry_count; i++)
        if (card->entries[i].overall.tied)
            text_append(&names, ", ", "%s", card->entries[i].label);
    text_append(sentence, "; ",
                card->tied_count > 1 ? "%s are tied for %s" : "%s is %s", names,
                quality);
    free(names);
}

static void add_finding(struct document *document, const struct report *report,
                        const struct scorecard *time,
                        const struct scorecard *memory)
{
    if (time->ranked_count < 2 || memory->ranked_count < 2) {
        document_add(document, BLOCK_FINDING,
                     "No allocator is ranked over the suite, since fewer than "
                     "two finished it.");
        return;
    }
    char *sentence = NULL, *absent = NULL;
    append_leader(&sentence, time, view_best_word(report));
    append_leader(&sentence, memory, "smallest");
    for (size_t i = 0; i < time->entry_count; i++)
        if (is_shown(report, i) && time->entries[i].missing)
            text_append(&absent, ", ", "%s", time->entries[i].label);
    if (absent)
        text_append(&sentence, "; ", "%s did not finish it", absent);
    document_add(document, BLOCK_FINDING, "Over the suite, %s.", sentence);
    free(sentence);
    free(absent);
}

void view_suite_finding(struct document *document, const struct report *report)
{
    if (!report_has_scorecard(report))
        return;
    struct scorecard time, memory;
    scorecard_init(&time, report->analysis, report->analysis->cost);
    scorecard_init(&memory, report->analysis, metric_named("peak_rss_bytes"));
    add_finding(document, report, &time, &memory);
    scorecard_release(&time);
    scorecard_release(&memory);
}

static void add_worsts(struct document *document, const struct report *report,
                       const struct scorecard *time,
                       const struct scorecard *memory)
{
    struct table table = {0};
    table_key(&table, "Allocator");
    table_column(&table, "Worst time");
    table_column(&table, "Worst peak RSS");
    for (size_t i = 0; i < time->entry_count; i++) {
        if (!is_shown(report, i))
            continue;
        table_text(&table, time->entries[i].label);
        add_worst(&table, report, &time->entries[i]);
        add_worst(&table, report, &memory->entries[i]);
    }
    document_add_table(document, NULL, &table);
}

static void add_ranking(struct document *document, const struct report *report,
                        const struct scorecard *time,
                        const struct scorecard *memory)
{
    struct table table = {0};
    table_key(&table, view_contender_title(report));
    table_column(&table, "Relative %s", view_judged_name(report));
    table_column(&table, "Relative peak RSS");
    double *ratios = memory_new(time->entry_count, sizeof *ratios);
    size_t *order = memory_new(time->entry_count, sizeof *order);
    for (size_t i = 0; i < time->entry_count; i++)
        ratios[i] = is_shown(report, i) && !time->entries[i].missing
                        ? time->entries[i].overall.relative.value
                        : INFINITY;
    gsl_sort_index(order, ratios, 1, time->entry_count);
    for (size_t i = 0; time->ranked_count > 1 && i < time->ranked_count; i++) {
        table_text(&table, time->entries[order[i]].label);
        for (const struct scorecard *card = time; card;
             card = card == time ? memory : NULL) {
            const struct standing *overall = &card->entries[order[i]].overall;
            table_text(&table, !overall->best
                                   ? view_bounded_ratio(overall->relative).text
                               : card->tied_count > 1 ? "1.00 tied"
                                                      : "best");
        }
    }
    free(ratios);
    free(order);
    document_add_table(document, "Over the suite", &table);
}

void view_scorecard(struct document *document, const struct report *report)
{
    if (!report_has_scorecard(report))
        return;
    struct scorecard time, memory;
    scorecard_init(&time, report->analysis, report->analysis->cost);
    scorecard_init(&memory, report->analysis, metric_named("peak_rss_bytes"));

    document_add(document, BLOCK_HEADING, "Scorecard");
    document_add(
        document, BLOCK_TEXT,
        "* is the best. = is tied: not shown to be worse than the "
        "best. An allocator that did not finish every benchmark has no mean.");
    add_ranking(document, report, &time, &memory);
    struct brief title =
        brief_format("%s, relative to the best", view_judged_name(report));
    *title.text = (char)toupper((unsigned char)*title.text);
    add_matrix(document, report, &time, title.text);
    add_matrix(document, report, &memory, "Peak RSS, relative to the best");

    if (!report_is_short(report))
        add_worsts(document, report, &time, &memory);
    scorecard_release(&time);
    scorecard_release(&memory);
}
