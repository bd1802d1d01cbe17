/* Which collector wins at which size, and what it needs to match a malloc. */
#include <math.h>
#include <string.h>

#include "harness/analysis/answer.h"
#include "harness/analysis/findings/curves.h"
#include "harness/report/views/views.h"

#define TIED "cannot be told apart"

/* The least heap above `bytes` in which any collector was measured; or 0. */
static int64_t next_size(const struct result *result, int64_t bytes)
{
    int64_t next = 0;
    for (size_t i = 0; i < result->case_count; i++) {
        const struct bench_case *bench = &result->cases[i];
        if (bench->stage == STAGE_CURVE && bench->curve &&
            bench->status == STATUS_OK && bench->fixed_heap_bytes > bytes &&
            (!next || bench->fixed_heap_bytes < next))
            next = bench->fixed_heap_bytes;
    }
    return next;
}

/* Whether a collector that was not measured in this heap would have run in it.
 */
static bool leaves_one_out(const struct curves *curves, int64_t bytes,
                           size_t measured)
{
    size_t able = 0;
    for (size_t i = 0; i < curves->count; i++) {
        const struct bench_case *least = curves->items[i].bounds.least;
        able += least && least->fixed_heap_bytes <= bytes;
    }
    return able > measured && measured == 1;
}

/* Returns whether several are at the floor. */
static bool tie_at_floor(struct ranking *ranking,
                         const struct bench_case *const *cases, size_t count,
                         const struct curves *curves)
{
    struct ranking floor = {memory_new(count, sizeof *floor.standings)};
    for (size_t i = 0; i < curves->unsized.point_count; i++) {
        double floor_ns = answer_floor_ns(&curves->unsized.points[i].bench, 1,
                                          curves->judged.cost);
        answer_tie_at_floor(ranking, cases, count, curves->judged.cost,
                            floor_ns);
        answer_tie_at_floor(&floor, cases, count, curves->judged.cost,
                            floor_ns);
    }
    free(floor.standings);
    return floor.tied_count > 1;
}

/* One whose every fork beat every fork of all the others; or NULL. */
static const struct bench_case *
clear_leader(const struct bench_case *const *cases, size_t count,
             const struct metric *cost)
{
    for (size_t i = 0; i < count; i++) {
        struct summary own = summary_of_case(cases[i], cost, 0);
        bool leads = own.n > 2;
        for (size_t j = 0; j < count; j++)
            leads &= i == j || own.max < summary_of_case(cases[j], cost, 0).min;
        if (leads)
            return cases[i];
    }
    return NULL;
}

/* Who wins in one heap, or NULL if there was no contest. The caller frees it.
 */
static char *describe_size(const struct result *result,
                           const struct curves *curves, int64_t bytes)
{
    const struct bench_case **cases = NULL;
    size_t count = 0;
    for (const struct bench_case *at = result->cases;
         at < END_OF(result->cases, result->case_count); at++)
        if (at->stage == STAGE_CURVE && at->curve && at->status == STATUS_OK &&
            at->fixed_heap_bytes == bytes)
            *APPEND(cases, count) = at;
    char *text = NULL;
    if (count == 1 && !leaves_one_out(curves, bytes, count)) {
        text = text_format("only %s runs", cases[0]->curve);
    } else if (count > 1) {
        struct ranking ranking = ranking_of_cases(
            cases, count, curves->judged.cost, result->confidence);
        bool is_at_floor = tie_at_floor(&ranking, cases, count, curves);
        const struct bench_case *likely =
            ranking.tied_count > 1 && !is_at_floor
                ? clear_leader(cases, count, curves->judged.cost)
                : NULL;
        bool all_tie = count > 2 && ranking.tied_count == count;
        if (all_tie)
            text = text_copy("those that run");
        for (size_t i = 0, named = 0; !all_tie && i < count; i++)
            if (ranking.standings[i].tied)
                text_append(&text,
                            ++named == ranking.tied_count ? " and " : ", ",
                            "%s", cases[i]->curve);
        if (text)
            text_append(&text, " ",
                        ranking.tied_count > 1                 ? TIED
                        : criterion_is(curves->judged, "time") ? "is fastest"
                                                               : "is best");
        if (likely) {
            free(text);
            text = text_format("%s is likely best", likely->curve);
        }
        free(ranking.standings);
    }
    free(cases);
    return text;
}

static void add_winners(struct document *document, const struct result *result,
                        const struct curves *curves)
{
    char *sentence = NULL;
    for (int64_t first = next_size(result, 0), last; first;
         first = next_size(result, last)) {
        char *verdict = describe_size(result, curves, first);
        last = first;
        for (int64_t next; (next = next_size(result, last)); last = next) {
            char *further = describe_size(result, curves, next);
            bool is_same = text_equal(further, verdict);
            free(further);
            if (!is_same)
                break;
        }
        struct brief from = last > first
                                ? brief_format("%g to ", (double)first / MIB)
                                : brief_format("%s", "");
        if (verdict)
            text_append(&sentence, "; ", "%s %s%g MiB, %s",
                        sentence ? "in" : "In a heap of", from.text,
                        (double)last / MIB, verdict);
        free(verdict);
    }
    if (sentence && strstr(sentence, TIED))
        document_add(
            document, BLOCK_TEXT,
            "More --forks and --max-time would tell close collectors apart.");
    if (sentence)
        document_add(document, BLOCK_FINDING, "%s.", sentence);
    free(sentence);
}

static const struct bench_case *fastest_malloc(const struct curve *unsized)
{
    const struct curve_point *best = NULL;
    for (size_t i = 0; i < unsized->point_count; i++) {
        const struct curve_point *point = &unsized->points[i];
        bool collects =
            summary_of_case(point->bench, metric_named("collections"), 0.95).n >
            0;
        if (case_is_ranked(point->bench) && !collects &&
            (!best || point->time.mean < best->time.mean))
            best = point;
    }
    return best ? best->bench : NULL;
}

static struct brief show_rss(const struct bench_case *bench)
{
    return units_bytes(
        summary_of_case(bench, metric_named("peak_rss_bytes"), 0.95).mean);
}

/* A match is shown by the whole interval. Short of that, the best size is
 * named. */
static void append_match(char **sentence, const struct curve *curve,
                         const struct bench_case *rival,
                         const struct metric *clock, double confidence)
{
    const struct bench_case *best = NULL;
    struct ratio ratio = {INFINITY, NAN, NAN, 0};
    bool matches = false, may_match = false;
    for (size_t i = 0; !matches && i < curve->point_count; i++) {
        const struct bench_case *bench = curve->points[i].bench;
        struct ratio own = ratio_of_cases(bench, rival, clock, confidence);
        if (bench->status != STATUS_OK)
            continue;
        matches = own.high <= 1 + EQUIVALENCE_MARGIN;
        may_match |= !(own.low > 1 + EQUIVALENCE_MARGIN);
        if (matches || own.value < ratio.value) {
            best = bench;
            ratio = own;
        }
    }
    if (!best)
        return;
    double heap_mib = (double)best->fixed_heap_bytes / MIB;
    if (matches)
        text_append(
            sentence, "; ",
            "%s does in a heap of %g MiB (%s resident), at %s times the time",
            curve->label, heap_mib, show_rss(best).text,
            view_ratio(ratio).text);
    else
        text_append(sentence, "; ",
                    "%s %s, at best %s times the time in %g MiB", curve->label,
                    may_match ? "is not shown to" : "does not",
                    view_ratio(ratio).text, heap_mib);
}

static void add_matches(struct document *document, const struct result *result,
                        const struct curves *curves)
{
    const struct bench_case *rival = fastest_malloc(&curves->unsized);
    char *sentence = NULL;
    for (size_t i = 0; rival && i < curves->count; i++)
        append_match(&sentence, &curves->items[i], rival, curves->clock,
                     result->confidence);
    if (sentence)
        document_add(document, BLOCK_FINDING,
                     "Which come within %s of %s, whose peak is %s? %s.",
                     view_percent(EQUIVALENCE_MARGIN).text, rival->label,
                     show_rss(rival).text, sentence);
    free(sentence);
}

static void add_lone_collector(struct document *document,
                               const struct curves *curves)
{
    const struct curve *curve = curves->items;
    const struct metric *shown = curves->judged.shown;
    const struct curve_point *tight = NULL, *roomy = NULL;
    for (size_t i = 0; i < curve->point_count; i++) {
        if (curve->points[i].wall.n > 0) {
            roomy = &curve->points[i];
            tight = tight ? tight : roomy;
        }
    }
    const struct bench_case *least = curve->bounds.least;
    if (tight && roomy && least)
        document_add(
            document, BLOCK_FINDING,
            "%s needs a heap of %s%g MiB. It %s %s in %g MiB, and %s in %g "
            "MiB.",
            curve->label, curve->bounds.is_narrow ? "" : "at most ",
            (double)least->fixed_heap_bytes / MIB,
            criterion_is(curves->judged, "time")
                ? "takes"
                : brief_format("has a %s of", curves->judged.name).text,
            metric_show(shown, summary_of_case(tight->bench, shown, 0.95).mean)
                .text,
            (double)tight->bench->fixed_heap_bytes / MIB,
            metric_show(shown, summary_of_case(roomy->bench, shown, 0.95).mean)
                .text,
            (double)roomy->bench->fixed_heap_bytes / MIB);
}

void view_curve_answer(struct document *document, const struct report *report,
                       const struct curves *curves)
{
    for (size_t i = 0; i < curves->count; i++) {
        const struct bench_case *failed = curves->items[i].bounds.too_small;
        if (!curves->items[i].bounds.least && failed &&
            !case_is_fault(failed) && failed->status != STATUS_UNSUPPORTED)
            document_add(document, BLOCK_FAILURE,
                         "%s completed in no heap up to %g MiB: %s",
                         curves->items[i].label,
                         (double)failed->fixed_heap_bytes / MIB,
                         failed->message ? failed->message
                                         : status_names[failed->status]);
    }
    /* A program's report opens with its advice. */
    if (report->result->case_count > 0 && report->result->cases->command)
        return;
    if (curves->count == 1)
        add_lone_collector(document, curves);
    else
        add_winners(document, report->result, curves);
    if (criterion_is(curves->judged, "time"))
        add_matches(document, report->result, curves);
}
