/* The headline of a choice: what to use, what that gains and costs, and how to
 * adopt it. */
#include <math.h>

#include "harness/analysis/choice.h"
#include "harness/analysis/scorecard.h"
#include "harness/report/views/views.h"

/* Of the chosen contender over the one that it is set against. */
struct changes {
    struct ratio judged, time, cpu,
        memory; /* The middle two are NaN unless they add something. */
};

static const struct ratio no_ratio = {NAN, NAN, NAN, 0};

static struct brief describe_change(struct ratio ratio, const char *noun,
                                    bool with_interval)
{
    double low = floor(100 * (ratio.low - 1) + 1e-9),
           high = ceil(100 * (ratio.high - 1) - 1e-9),
           percent = round(100 * (ratio.value - 1));
    with_interval &= isfinite(ratio.high);
    if (ratio.value >= 2)
        return brief_format("%.1f times the %s", ratio.value, noun);
    if (with_interval && !ratio_differs(ratio) && high - low > 20)
        return brief_format("between %.0f%% less and %.0f%% more %s", fabs(low),
                            high, noun);
    if (percent == 0 || (isfinite(ratio.high) && !ratio_differs(ratio) &&
                         (with_interval || fabs(percent) < 3)))
        return with_interval
                   ? brief_format("much the same %s (%+.0f to %+.0f%%)", noun,
                                  low, high)
                   : brief_format("the same %s", noun);
    return brief_format(
        "%.0f%% %s %s%s", fabs(percent), percent < 0 ? "less" : "more", noun,
        with_interval
            ? brief_format(" (%.0f to %.0f%%)", fmin(fabs(low), fabs(high)),
                           fmax(fabs(low), fabs(high)))
                  .text
            : "");
}

/* The caller frees it. */
static char *describe_changes(const struct report *report,
                              struct changes changes)
{
    struct words parts = {0};
    bool is_score = report->analysis->score->topic == TOPIC_OWN ||
                    report->analysis->judged.shown->higher_is_better;
    char *text = NULL;
    if (is_score && !criterion_is(report->analysis->judged, "time"))
        text = text_format("its %s is %s times as good, and ",
                           view_judged_name(report),
                           view_ratio(ratio_inverse(changes.judged)).text);
    else
        words_add(
            &parts, "%s",
            describe_change(changes.judged, view_judged_name(report), true)
                .text);
    if (isfinite(changes.time.value))
        words_add(&parts, "%s",
                  describe_change(changes.time, "time", true).text);
    if (isfinite(changes.cpu.value))
        words_add(&parts, "%s",
                  describe_change(changes.cpu, "CPU time", true).text);
    if (isfinite(changes.memory.value) &&
        !criterion_is(report->analysis->judged, "rss"))
        words_add(&parts, "%s",
                  describe_change(changes.memory, "memory", false).text);
    for (size_t i = 0; i < parts.count; i++)
        text_append(&text, "", "%s%s",
                    i == 0                ? "it takes "
                    : i + 1 < parts.count ? ", "
                                          : " and ",
                    parts.items[i]);
    words_free(&parts);
    return text;
}

static void add_adoption(struct document *document,
                         const struct bench_case *chosen)
{
    char *line = NULL;
    const char *name;
    json_t *value;
    json_object_foreach (chosen->allocator.environment, name, value) {
        char *quoted_name = text_shell_quote(name),
             *quoted = text_shell_quote(
                 json_is_string(value) ? json_string_value(value) : "");
        text_append(&line, " ", "%s=%s", quoted_name, quoted);
        free(quoted_name);
        free(quoted);
    }
    if (line)
        document_add(document, BLOCK_CODE, "%s", line);
    free(line);
}

static void add_switch(struct document *document, const struct report *report,
                       const char *opening, const struct bench_case *chosen,
                       const struct bench_case *against, struct changes changes)
{
    char *text = describe_changes(report, changes);
    if (text_equal(chosen->command, against->command) ||
        report_has_scorecard(report)) {
        document_add(document, BLOCK_FINDING, "%sUse %s: against %s, %s, %s.",
                     opening, chosen->label, against->label,
                     against->in_use == MAYBE_YES ? "which is in use today"
                                                  : "the next best",
                     text);
    } else {
        bool is_ahead = changes.judged.high < 1,
             is_smaller = changes.memory.high < 0.98 &&
                          !criterion_is(report->analysis->judged, "rss");
        const char *ahead = criterion_is(report->analysis->judged, "time")
                                ? "faster"
                                : "better";
        document_add(document, BLOCK_FINDING, "%s%s is %s%s%s than %s: %s.",
                     opening, chosen->label,
                     is_ahead     ? ahead
                     : is_smaller ? ""
                                  : "not shown to be better",
                     is_ahead && is_smaller ? " and " : "",
                     is_smaller ? "smaller" : "", against->label, text);
    }
    add_adoption(document, chosen);
    free(text);
}

static struct ratio change_of(const struct benchmark_view *benchmark,
                              struct choice choice, const struct metric *metric)
{
    struct answer answer = benchmark_answer(benchmark, metric);
    struct ratio ratio =
        answer_ratio(&answer, benchmark->data, choice.chosen, choice.against);
    free(answer.ranking.standings);
    return ratio;
}

static const char no_evidence[] = "Change nothing on this evidence.";

static bool is_evidence(struct ratio ratio)
{
    return isfinite(ratio.high) && view_is_bounded(ratio);
}

static void recommend_one(struct document *document,
                          const struct report *report,
                          const struct benchmark_view *benchmark)
{
    const struct analysis *analysis = report->analysis;
    struct choice choice = choice_of(benchmark);
    const struct bench_case *chosen = benchmark->data[choice.chosen];
    const struct metric *cpu = metric_named("cpu_ns");
    bool is_server = case_is_server(chosen),
         is_time = criterion_is(analysis->judged, "time");
    struct brief opening = brief_format(
        "%s", result_has_warning(report->result, FEW_ALLOCATIONS_CODE)
                  ? "The program hardly calls malloc. "
                  : "");
    if (choice.tiebreak)
        opening = brief_format(
            "%sThe %s%s cannot be told apart, but %s can. ", opening.text,
            is_server && is_time ? "load's " : "leaders' ",
            view_judged_name(report),
            choice.tiebreak == cpu ? "the server's CPU time" : "their memory");
    if (!choice.tiebreak && benchmark->cases[choice.against]->tied &&
        !is_evidence(benchmark->cases[choice.against]->relative)) {
        document_add(document, BLOCK_FINDING, "%s%s", opening.text,
                     no_evidence);
        return;
    }
    if (choice.is_against_today && choice.chosen == choice.against) {
        document_add(document, BLOCK_FINDING,
                     "%sStay with %s, which is in use today%s.", opening.text,
                     chosen->label,
                     benchmark->tied_count > 1 && !choice.tiebreak
                         ? ": no other is shown to be better"
                         : "");
        return;
    }
    struct changes changes = {
        change_of(benchmark, choice, analysis->cost), no_ratio, no_ratio,
        change_of(benchmark, choice, metric_named("peak_rss_bytes"))};
    if (!is_time && analysis->score->topic != TOPIC_OWN)
        changes.time = change_of(benchmark, choice, metric_named("wall_ns"));
    if (is_server && analysis->cost != cpu)
        changes.cpu = change_of(benchmark, choice, cpu);
    if (isfinite(changes.judged.high))
        add_switch(document, report, opening.text, chosen,
                   benchmark->data[choice.against], changes);
    else
        document_add(document, BLOCK_FINDING, "%s%s", opening.text,
                     no_evidence);
}

static void recommend_over_suite(struct document *document,
                                 const struct report *report)
{
    const struct analysis *analysis = report->analysis;
    const struct bench_case **cases = analysis->benchmarks->data;
    struct scorecard time, memory;
    scorecard_init(&time, analysis, analysis->cost);
    scorecard_init(&memory, analysis, metric_named("peak_rss_bytes"));
    size_t best = 0, against = time.entry_count;
    for (size_t i = 0; i < time.entry_count; i++) {
        const struct standing *overall = &time.entries[i].overall;
        if (overall->best)
            best = i;
        bool is_nearer =
            against == time.entry_count ||
            (cases[against]->in_use != MAYBE_YES && !overall->best &&
             overall->relative.value <
                 time.entries[against].overall.relative.value);
        if (!time.entries[i].missing && !case_is_reference(cases[i]) &&
            (cases[i]->in_use == MAYBE_YES || (is_nearer && !overall->best)))
            against = i;
    }
    if (time.ranked_count > 1 && time.entries[against].overall.tied &&
        !is_evidence(time.entries[against].overall.relative))
        document_add(document, BLOCK_FINDING, "%s", no_evidence);
    else if (time.ranked_count > 1 && cases[against]->in_use == MAYBE_YES &&
             time.entries[against].overall.tied)
        document_add(document, BLOCK_FINDING,
                     "Stay with %s, which is in use today: over the suite, no "
                     "other is shown to be better.",
                     cases[against]->label);
    else if (time.ranked_count > 1)
        add_switch(document, report, "", cases[best], cases[against],
                   (struct changes){scorecard_ratio(&time, best, against),
                                    no_ratio, no_ratio,
                                    scorecard_ratio(&memory, best, against)});
    scorecard_release(&time);
    scorecard_release(&memory);
}

void view_recommendation(struct document *document, const struct report *report)
{
    const struct analysis *analysis = report->analysis;
    if (report_has_scorecard(report))
        recommend_over_suite(document, report);
    else if (analysis->benchmark_count == 1 &&
             analysis->benchmarks->ranked_count > 1)
        recommend_one(document, report, analysis->benchmarks);
}
