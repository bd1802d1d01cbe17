#include <inttypes.h>
#include <math.h>

#include "harness/report/views/views.h"

static void add_verdict(struct document *document, const struct result *result)
{
    size_t counts[VERDICT_REGRESSION + 1] = {0};
    for (size_t i = 0; i < result->comparison_count; i++)
        counts[result->comparisons[i].verdict] +=
            !result->comparisons[i].advisory;
    size_t judged = counts[VERDICT_PASS] + counts[VERDICT_INCONCLUSIVE] +
                    counts[VERDICT_REGRESSION];
    char *failure = NULL;
    for (size_t i = 0; !failure && i < result->case_count; i++)
        if (case_is_fault(&result->cases[i]))
            failure = text_format(" %s failed (%s), and has no figures there.",
                                  result->cases[i].label,
                                  status_names[result->cases[i].status]);
    size_t skipped = 0;
    for (size_t i = 0; i < result->warning_count; i++)
        skipped += text_equal(result->warnings[i].code, "skipped");
    if (skipped > 0)
        text_append(
            &failure, "",
            " %zu of the suite's programs %s not installed, and did not run.",
            skipped, skipped == 1 ? "is" : "are");
    document_add(document, BLOCK_FINDING,
                 "Verdict: %s. Of %zu comparison%s at a threshold of %s, %zu "
                 "regressed, %zu passed and %zu could not be decided.%s",
                 verdict_names[result->verdict], judged, judged == 1 ? "" : "s",
                 view_percent(result->threshold).text,
                 counts[VERDICT_REGRESSION], counts[VERDICT_PASS],
                 counts[VERDICT_INCONCLUSIVE], failure ? failure : "");
    free(failure);
}

static const char *verdict_cell(const struct comparison *row)
{
    if (row->advisory)
        return "advice";
    if (row->pairs == 0 && row->verdict == VERDICT_INCONCLUSIVE &&
        !row->message)
        return "not run";
    return verdict_names[row->verdict];
}

/* Its name is then no news, and too long for a column. */
static bool is_one_program(const struct result *result)
{
    return result->case_count == 2 && result->cases->command &&
           text_equal(result->cases->workload, PROGRAM_WORKLOAD_NAME) &&
           result->source_count == 0;
}

static void add_side_column(struct table *table, const struct result *result,
                            size_t side)
{
    enum { MOST_COLUMNS = 14 };
    const char *label =
        result->case_count > side ? result->cases[side].label : "";
    for (size_t i = side; i < result->case_count; i += 2)
        if (!text_equal(result->cases[i].label, label) ||
            text_width(label, strlen(label)) > MOST_COLUMNS)
            label = side ? "candidate" : "baseline";
    table_column(table, "%s", label);
}

static struct brief show_figure(const struct result *result,
                                const struct comparison *row, double figure)
{
    const struct metric *metric = criterion_named(result, row->metric).shown;
    return metric && isfinite(figure) ? metric_show(metric, figure)
                                      : brief_format("%s", "");
}

static void add_table(struct document *document, const struct report *report,
                      const char *ratio_title)
{
    const struct result *result = report->result;
    struct table table = {0};
    table_key(&table, "Benchmark");
    table_key(&table, "Allocator");
    table_key(&table, "Metric");
    for (size_t i = 0; i < 2; i++)
        add_side_column(&table, result, i);
    table_column(&table, "%s", ratio_title);
    table_column(&table, "Pairs");
    table_column(&table, "Verdict");
    for (size_t i = 0; i < result->comparison_count; i++) {
        const struct comparison *row = &result->comparisons[i];
        if (row->verdict == VERDICT_REGRESSION && !row->advisory)
            table_mark_next_row(&table);
        table_text(&table, is_one_program(result) ? "" : row->benchmark);
        table_text(&table, row->allocator);
        table_text(&table, row->metric);
        table_text(&table, show_figure(result, row, row->baseline).text);
        table_text(&table, show_figure(result, row, row->candidate).text);
        table_text(&table, view_ratio((struct ratio){row->ratio, row->low,
                                                     row->high, 0})
                               .text);
        table_text(&table, row->pairs == UNKNOWN || !report->style.details
                               ? ""
                               : units_count(row->pairs).text);
        table_text(&table, verdict_cell(row));
    }
    document_add_table(document, NULL, &table);
}

static bool rss_regressed_at_small_size(const struct result *result)
{
    bool regressed = false;
    for (size_t i = 0; i < result->comparison_count; i++)
        regressed |= result->comparisons[i].verdict == VERDICT_REGRESSION &&
                     result->comparisons[i].pairs > 0 &&
                     text_equal(result->comparisons[i].metric, "rss");
    int64_t most_live_bytes = 0;
    for (size_t i = 0; i < result->case_count; i++)
        if (result->cases[i].fork_count > 0)
            most_live_bytes = GREATER(most_live_bytes,
                                      result->cases[i].forks->peak_live_bytes);
    return regressed && most_live_bytes > 0 &&
           most_live_bytes < (int64_t)(8 * MIB);
}

static const char *describe_time(const struct result *result)
{
    size_t rows[JUDGED_CPU_TIME + 1] = {0};
    for (size_t i = 0; i < result->comparison_count; i++)
        if (text_equal(result->comparisons[i].metric, "time"))
            rows[result->comparisons[i].time]++;

    if (rows[JUDGED_CPU_TIME] > 0)
        return " Time is CPU time, unless a fork had several threads.";
    if (rows[JUDGED_OWN_TIME] > 0 && rows[JUDGED_WALL_TIME] > 0)
        return " Time is own time (wall time less waiting for a CPU), or wall "
               "time where a fork had several threads.";
    if (rows[JUDGED_OWN_TIME] > 0)
        return " Time is own time: wall time less waiting for a CPU.";
    return rows[JUDGED_WALL_TIME] > 0 ? " Time is wall time." : "";
}

static struct brief describe_interleaving(const struct result *result)
{
    int64_t pairs = 0;
    for (size_t i = 0; i < result->comparison_count; i++)
        pairs += GREATER(result->comparisons[i].interleaved_pairs, 0);
    if (pairs == 0)
        return brief_format("%s", "");
    return brief_format(
        " Of the pairs, %s ran in turns, and were judged by CPU time.",
        units_count(pairs).text);
}

static void add_gate_notes(struct document *document,
                           const struct result *result)
{
    document_add(
        document, BLOCK_TEXT,
        "Each end of an interval holds at %s confidence, however the "
        "run stopped. A regression is called on stronger evidence, so that "
        "many comparisons do not add up to a false alarm.%s%s",
        view_percent(result->confidence).text, describe_time(result),
        describe_interleaving(result).text);
    if (rss_regressed_at_small_size(result))
        document_add(
            document, BLOCK_TEXT,
            "With so little live data, an allocator's own megabytes are much "
            "of RSS. Gate memory at a --live like your program's.");
}

static void add_remarks(struct document *document, const struct result *result)
{
    bool advised = false;
    for (size_t i = 0; i < result->comparison_count; i++) {
        const struct comparison *row = &result->comparisons[i];
        advised |= row->advisory;
        if (row->message)
            document_add(document, BLOCK_TEXT, "%s, %s: %s", row->benchmark,
                         row->metric, row->message);
    }
    for (size_t i = 0; i < result->score_count; i++)
        if (result->scores[i].better == SCORE_HIGHER)
            document_add(document, BLOCK_TEXT,
                         "A higher %s is better, so its ratio is turned over: "
                         "above 1 is worse there too.",
                         result->scores[i].name);
    if (advised)
        document_add(document, BLOCK_TEXT,
                     "Time is only advice: between two runs, a machine's drift "
                     "looks like a change. "
                     "gcbench gate runs both sides in pairs; --metric=time "
                     "judges it here all the same.");
    for (size_t i = 0; i < result->unmatched_count; i++)
        document_add(document, BLOCK_TEXT, "Not compared: %s: %s",
                     result->unmatched[i].name, result->unmatched[i].reason);
}

void view_compare(struct document *document, const struct report *report)
{
    const struct result *result = report->result;
    if (result->source_count == 2)
        document_add(document, BLOCK_HEADING, "%s (new) against %s (old)",
                     result->sources[1].file, result->sources[0].file);
    add_table(document, report, COMPARE_RATIO_TITLE);
    add_verdict(document, result);
    add_remarks(document, result);
}

/* A side without a label of the user's has its role for one. */
static const char *name_side(const struct bench_case *side, const char *role)
{
    return text_equal(side->label, role) ? side->allocator.spec : side->label;
}

void view_gate(struct document *document, const struct report *report)
{
    const struct result *result = report->result;
    const struct bench_case *sides = result->cases;
    if (result->case_count >= 2 && sides[0].allocator.spec &&
        sides[1].allocator.spec)
        document_add(document, BLOCK_HEADING,
                     "%s (candidate) against %s (baseline)",
                     name_side(&sides[1], "candidate"),
                     name_side(&sides[0], "baseline"));
    if (is_one_program(result) && json_object_size(sides->chosen) > 0)
        document_add(document, BLOCK_TEXT, "%s",
                     report->analysis->benchmarks->name);
    add_table(document, report, GATE_RATIO_TITLE);
    add_verdict(document, result);
    if (result->scheduling_ns != UNKNOWN)
        add_gate_notes(document, result);
    view_basis(document, report);
    add_remarks(document, result);
}
