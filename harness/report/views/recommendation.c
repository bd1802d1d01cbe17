/* The headline of a choice: what to use, what that gains and costs, and how to
 * adopt it. */
#include <math.h>

#include "harness/analysis/choice.h"
#include "harness/report/views/views.h"

/* Of the chosen contender over the one that it is set against. */
struct changes {
    struct ratio judged, time, cpu,
        memory; /* The middle two are NaN unless they add something. */
};

static const struct ratio no_ratio = {NAN, NAN, NAN, 0};

static struct brief describe_change(struct ratio ratio, const char *noun)
{
    double low = floor(100 * (ratio.low - 1) + 1e-9),
           high = ceil(100 * (ratio.high - 1) - 1e-9),
           percent = round(100 * (ratio.value - 1));
    if (!ratio_differs(ratio) || percent == 0)
        return pairing_widest_gap(ratio) <= CLOSE_MARGIN
                   ? brief_format("much the same %s (%+.0f to %+.0f%%)", noun,
                                  low, high + 0)
                   : brief_format("between %.0f%% less and %.0f%% more %s",
                                  fabs(low), fabs(high), noun);
    if (ratio.value >= 2)
        return brief_format("%s times the %s", view_ratio(ratio).text, noun);
    return brief_format("%.0f%% %s %s (%.0f to %.0f%%)", fabs(percent),
                        percent < 0 ? "less" : "more", noun,
                        fmin(fabs(low), fabs(high)),
                        fmax(fabs(low), fabs(high)));
}

static bool is_judged_by_score(const struct report *report)
{
    return (report->analysis->score->topic == TOPIC_OWN ||
            report->analysis->score->topic == TOPIC_REQUESTS ||
            report->analysis->judged.shown->higher_is_better) &&
           !criterion_is(report->analysis->judged, "time");
}

struct brief view_gain(const struct report *report, struct ratio cost)
{
    return is_judged_by_score(report)
               ? brief_format("is %s times as good in %s",
                              view_ratio(ratio_inverse(cost)).text,
                              view_judged_name(report))
               : brief_format(
                     "takes %s",
                     describe_change(cost, view_judged_name(report)).text);
}

/* Words to follow "it". The caller frees them. */
static char *describe_changes(const struct report *report,
                              struct changes changes)
{
    struct words parts = {0};
    char *text = NULL;
    if (is_judged_by_score(report))
        text = text_copy(view_gain(report, changes.judged).text);
    else
        words_add(
            &parts, "%s",
            describe_change(changes.judged, view_judged_name(report)).text);
    /* The table has the figures of those that are not shown to differ. */
    if (ratio_differs(changes.time))
        words_add(&parts, "%s", describe_change(changes.time, "time").text);
    if (ratio_differs(changes.cpu))
        words_add(&parts, "%s", describe_change(changes.cpu, "CPU time").text);
    if (ratio_differs(changes.memory) &&
        !criterion_is(report->analysis->judged, "rss"))
        words_add(&parts, "%s", describe_change(changes.memory, "memory").text);
    for (size_t i = 0; i < parts.count; i++)
        text_append(&text, "", "%s%s",
                    i == 0                ? (text ? ", and takes " : "takes ")
                    : i + 1 < parts.count ? ", "
                                          : " and ",
                    parts.items[i]);
    words_free(&parts);
    return text;
}

static bool is_pinned(const struct report *report)
{
    return json_is_true(json_object_get(report->result->machine, "pinned"));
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

static struct changes changes_of(const struct analysis *analysis,
                                 struct choice choice)
{
    const struct benchmark_view *benchmark = analysis->benchmarks;
    const struct metric *cpu = metric_named("cpu_ns");
    struct changes changes = {
        change_of(benchmark, choice, analysis->cost), no_ratio, no_ratio,
        change_of(benchmark, choice, metric_named("peak_rss_bytes"))};
    if (!criterion_is(analysis->judged, "time") &&
        analysis->score->topic != TOPIC_OWN &&
        case_rate(benchmark->data[0]) == 0)
        changes.time = change_of(benchmark, choice, metric_named("wall_ns"));
    if ((case_is_server(benchmark->data[0]) ||
         case_rate(benchmark->data[0]) > 0) &&
        analysis->cost != cpu && analysis->score->topic != TOPIC_OWN)
        changes.cpu = change_of(benchmark, choice, cpu);
    return changes;
}

static char *describe_stay(const struct report *report, struct choice choice)
{
    const struct benchmark_view *benchmark = report->analysis->benchmarks;
    const struct case_view *next = benchmark->cases[benchmark->answer.next];
    char *text = text_format("Stay with %s, which is in use today",
                             benchmark->data[choice.chosen]->label),
         *verdict = view_verdict(report, benchmark);
    if (choice.grounds == GROUNDS_AHEAD)
        text_append(&text, ": ", "the next, %s, %s", next->data->label,
                    view_loss(report, view_ratio(next->relative)).text);
    else if (benchmark->answer.within <= CLOSE_MARGIN)
        text_append(&text, ": ", "%s", verdict);
    else
        text_append(&text, ": ", "no other is more than %g%% better",
                    100 * CLOSE_MARGIN);
    free(verdict);
    return text;
}

/* A program's malloc can be changed. Commands and workloads are only compared.
 */
static char *describe_gain(const struct report *report, struct choice choice)
{
    const struct analysis *analysis = report->analysis;
    const struct benchmark_view *benchmark = analysis->benchmarks;
    const struct bench_case *chosen = benchmark->data[choice.chosen],
                            *against = benchmark->data[choice.against];
    struct changes changes = changes_of(analysis, choice);
    char *gain = describe_changes(report, changes), *text;
    const char *role = case_is_in_use(against) ? ", which is in use today,"
                       : choice.against == benchmark->answer.next &&
                               benchmark->ranked_count > 2
                           ? ", the next best,"
                           : ",";
    if (!chosen->command) {
        text = view_leaders(report, &benchmark->answer, benchmark->data,
                            benchmark->case_count);
        if (benchmark->tied_count == 1)
            text_append(&text, ": ", "against %s%s it %s", against->label, role,
                        gain);
        else
            text_append(&text, ". ", "Against %s, %s %s", against->label,
                        chosen->label, gain);
    } else if (text_equal(chosen->command, against->command)) {
        text = text_format(is_pinned(report)
                               ? "With --cpus, %s is ahead: against %s%s it %s"
                               : "Use %s: against %s%s it %s",
                           chosen->label, against->label, role, gain);
    } else {
        bool is_ahead = changes.judged.high < 1,
             is_smaller = changes.memory.high < 0.98 &&
                          !criterion_is(analysis->judged, "rss");
        text = text_format("%s is %s%s than %s: it %s", chosen->label,
                           !is_ahead                                ? "leaner"
                           : criterion_is(analysis->judged, "time") ? "faster"
                                                                    : "better",
                           is_ahead && is_smaller ? " and smaller" : "",
                           against->label, gain);
    }
    free(gain);
    return text;
}

/* Advice would hide that the program is broken as it runs today. */
static bool add_todays_failures(struct document *document,
                                const struct report *report)
{
    bool has_failed = false;
    for (size_t i = 0; i < report->result->case_count; i++) {
        const struct case_view *view = &report->analysis->cases[i];
        const struct bench_case *bench = view->data;
        if (!case_is_in_use(bench) || !case_is_fault(bench) ||
            view->benchmark->ranked_count == 0)
            continue;
        has_failed = true;
        document_add(
            document, BLOCK_FINDING,
            "%s fails on %s, which is in use today (%s). Look into that "
            "first: another malloc may only hide a bug.",
            report->analysis->several_workloads ? bench->workload
                                                : "The program",
            bench->label, status_names[bench->status]);
    }
    return has_failed;
}

static void recommend_one(struct document *document,
                          const struct report *report, bool may_advise)
{
    const struct benchmark_view *benchmark = report->analysis->benchmarks;
    struct choice choice = choice_of(benchmark);
    if (!benchmark->data[0]->command) {
        choice = (struct choice){GROUNDS_AHEAD, benchmark->answer.best,
                                 benchmark->answer.quoted};
        if (benchmark->cases[choice.against]->tied)
            choice.grounds = GROUNDS_NONE;
    }
    if (!may_advise)
        choice.grounds = GROUNDS_NONE;
    const struct bench_case *chosen = benchmark->data[choice.chosen];
    bool stays = choice.grounds != GROUNDS_NONE && case_is_in_use(chosen),
         gains = !stays && (choice.grounds == GROUNDS_AHEAD ||
                            choice.grounds == GROUNDS_TIEBREAK);
    char *verdict = view_verdict(report, benchmark),
         *advice = stays   ? describe_stay(report, choice)
                   : gains ? describe_gain(report, choice)
                           : NULL;
    document_add(document, BLOCK_FINDING, "%s%s.",
                 result_has_warning(report->result, FEW_ALLOCATIONS_CODE)
                     ? "The program hardly calls malloc. "
                     : "",
                 advice ? advice : verdict);
    if (gains && chosen->command && !is_pinned(report))
        view_variables(document, chosen->allocator.environment);
    else if (gains && chosen->command)
        document_add(
            document, BLOCK_TEXT,
            "A malloc's arenas and locks depend on the CPUs in use, so "
            "run this without --cpus before you change anything.");
    if (gains && chosen->command && benchmark->tied_count > 1)
        document_add(document, BLOCK_TEXT, "%s.", verdict);
    free(verdict);
    free(advice);
}

void view_recommendation(struct document *document, const struct report *report)
{
    bool may_advise = !add_todays_failures(document, report);
    if (report_has_scorecard(report))
        view_suite_finding(document, report);
    else if (report->analysis->benchmark_count == 1 &&
             report->analysis->benchmarks->ranked_count > 1)
        recommend_one(document, report, may_advise);
}
