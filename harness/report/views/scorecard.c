#include <ctype.h>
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

static const struct standing *overall_of(const struct scorecard *card,
                                         size_t index)
{
    return &card->overall.ranking.standings[index];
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
        const struct benchmark_view *benchmark = card->benchmarks[row];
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

/* "a is fastest; b takes 1.03 times as long, c 1.05 and d 1.15" */
static char *describe_ranking(const struct report *report,
                              const struct scorecard *card)
{
    const struct bench_case **cases = card->benchmarks[0]->data;
    const struct ranking *ranking = &card->overall.ranking;
    size_t *order = view_order(ranking, cases, card->entry_count), named = 0;
    char *text = view_leaders(report, &card->overall, cases, card->entry_count);
    for (const size_t *at = order; at < order + ranking->ranked_count; at++) {
        if (ranking->standings[*at].tied)
            continue;
        bool is_last = ++named == ranking->ranked_count - ranking->tied_count;
        struct ratio ratio = ranking->standings[*at].relative;
        text_append(&text,
                    named == 1 ? "; "
                    : is_last  ? " and "
                               : ", ",
                    "%s %s", cases[*at]->label,
                    named == 1 ? view_loss(report, view_rough_ratio(ratio)).text
                               : view_rough_ratio(ratio).text);
    }
    free(order);
    return text;
}

/* "a on perl (1.4) and lua (1.3); b on ..."; NULL if none is. */
static char *describe_far_behind(const struct report *report,
                                 const struct scorecard *card)
{
    enum { MOST_NAMED = 3 };
    char *text = NULL;
    for (size_t i = 0; i < card->entry_count; i++) {
        size_t far = 0, worst = 0;
        char *list = NULL;
        for (size_t j = 0; is_shown(report, i) && j < card->benchmark_count;
             j++) {
            struct ratio ratio = card->answers[j].ranking.standings[i].relative;
            if (!(ratio.value > FAR_RATIO && ratio.low > 1))
                continue;
            char *name = view_benchmark_title(report, card->benchmarks[j]);
            text_append(&list, ", ", "%s (%s)", name,
                        view_rough_ratio(ratio).text);
            free(name);
            if (!far++ ||
                ratio.value >
                    card->answers[worst].ranking.standings[i].relative.value)
                worst = j;
        }
        char *name = view_benchmark_title(report, card->benchmarks[worst]);
        if (far > MOST_NAMED)
            text_append(&text, "; ", "%s on %zu benchmarks, most on %s (%s)",
                        card->entries[i].label, far, name,
                        view_rough_ratio(
                            card->answers[worst].ranking.standings[i].relative)
                            .text);
        else if (far > 0)
            text_append(&text, "; ", "%s on %s", card->entries[i].label, list);
        free(name);
        free(list);
    }
    return text;
}

static void add_left_out(struct document *document, const struct report *report)
{
    for (size_t i = 0; i < report->analysis->benchmark_count; i++) {
        const struct benchmark_view *benchmark =
            &report->analysis->benchmarks[i];
        const char *library = scorecard_needed_library(benchmark);
        if (library)
            document_add(document, BLOCK_FINDING,
                         "%s is left out, since it can run only on %s.",
                         benchmark->data[0]->workload, text_file_name(library));
    }
}

void view_suite_finding(struct document *document, const struct report *report)
{
    struct scorecard card;
    scorecard_init(&card, report->analysis, report->analysis->cost);
    char *absent = NULL, *far = describe_far_behind(report, &card),
         *ranking = card.overall.ranking.ranked_count > 1
                        ? describe_ranking(report, &card)
                        : NULL;
    for (size_t i = 0; i < card.entry_count; i++)
        if (is_shown(report, i) && card.entries[i].missing)
            text_append(&absent, ", ", "%s", card.entries[i].label);
    if (ranking)
        document_add(document, BLOCK_FINDING, "Over the suite, %s%s%s%s.",
                     ranking, absent ? "; " : "", absent ? absent : "",
                     absent ? " did not finish it" : "");
    else
        document_add(document, BLOCK_FINDING,
                     "No allocator is ranked over the suite, since fewer than "
                     "two finished it.");
    if (far)
        document_add(document, BLOCK_FINDING, "Far behind the best: %s.", far);
    add_left_out(document, report);
    free(absent);
    free(far);
    free(ranking);
    scorecard_release(&card);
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
    size_t ranked = time->overall.ranking.ranked_count,
           *order = view_order(&time->overall.ranking,
                               time->benchmarks[0]->data, time->entry_count);
    for (size_t i = 0; ranked > 1 && i < ranked; i++) {
        table_text(&table, time->entries[order[i]].label);
        for (const struct scorecard *card = time; card;
             card = card == time ? memory : NULL) {
            const struct standing *overall = overall_of(card, order[i]);
            table_text(&table, !overall->best
                                   ? view_bounded_ratio(overall->relative).text
                               : card->overall.ranking.tied_count > 1
                                   ? "1.00 tied"
                                   : "best");
        }
    }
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
    document_add(document, BLOCK_TEXT,
                 "* is the best. = is tied: not shown to be worse than the "
                 "best. An allocator that did not finish every benchmark is "
                 "not ranked over the suite.");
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
