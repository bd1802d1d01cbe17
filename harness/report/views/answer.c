/* Which allocator is fastest, in a sentence, and what to choose by next. */
#include <math.h>

#include "harness/analysis/figures.h"
#include "harness/report/views/phrases.h"
#include "harness/report/views/views.h"

#define NOTABLY_LESS 0.98
enum { MAX_SENTENCES = 6 };

/* Rounded up, so that the bound shown is never the tighter. */
static struct brief show_gap(double share)
{
    if (share >= 1)
        return brief_format("a factor of %g", ceil(10 * (1 + share)) / 10);
    return brief_format("%g%%", share < 0.1 ? ceil(1000 * share) / 10
                                            : ceil(100 * share));
}

/* "a, b and c", fastest first. The caller frees it. */
static char *name_leaders(const struct benchmark_view *benchmark)
{
    struct case_view **order = benchmark_by_standing(benchmark);
    char *names = NULL;
    for (size_t i = 0, named = 0; i < benchmark->case_count; i++)
        if (order[i]->tied)
            text_append(&names,
                        ++named == benchmark->tied_count ? " and " : ", ", "%s",
                        order[i]->data->label);
    free(order);
    return names;
}

static char *describe_winner(const struct benchmark_view *benchmark,
                             const char *score)
{
    struct case_view **order = benchmark_by_standing(benchmark);
    const struct case_view *next = order[order[0] == benchmark->best];
    free(order);
    const char *best = benchmark->best->data->label;
    if (score)
        return text_format(
            "%s has the best %s, %s times as good as that of the next, %s.",
            best, score, view_ratio(next->relative).text, next->data->label);
    return text_format("%s is fastest; the next, %s, takes %s times as long.",
                       best, next->data->label,
                       view_ratio(next->relative).text);
}

static char *describe_verdict(const struct report *report,
                              const struct benchmark_view *benchmark)
{
    const struct answer *answer = &benchmark->answer;
    const char *score = criterion_is(report->analysis->judged, "time")
                            ? NULL
                            : view_judged_name(report);
    if (answer->verdict == ANSWER_FASTEST)
        return describe_winner(benchmark, score);

    const char *best = view_best_word(report);
    const char *lead =
        score ? ", and ahead of the rest" : ", and faster than the rest";
    char *leaders = name_leaders(benchmark), *sentence;
    if (answer->verdict == ANSWER_EQUIVALENT)
        sentence = text_format(
            "%s are equivalent%s: their %s are within %s of each other.",
            leaders,
            benchmark->tied_count < benchmark->ranked_count ? lead : "",
            score ? "scores" : "times", show_gap(answer->within).text);
    else if (benchmark->best->score.n < 2)
        sentence = text_format("Cannot tell which is %s from one fork.", best);
    else if (answer->within < 100)
        sentence =
            text_format("Cannot tell which is %s: %s may differ by up to %s.",
                        best, leaders, show_gap(answer->within).text);
    else
        sentence = text_format("Cannot tell which is %s: there were too few "
                               "rounds to bound the gap between %s.",
                               best, leaders);
    free(leaders);
    for (size_t i = 0, named = 0;
         answer->verdict == ANSWER_UNDECIDED && i < benchmark->case_count; i++)
        if (case_is_ranked(benchmark->data[i]) && !benchmark->cases[i]->tied) {
            text_append(&sentence, named++ ? ", " : " Ruled out: ", "%s",
                        benchmark->data[i]->label);
            text_append(&sentence, "", "%s",
                        named == benchmark->ranked_count - benchmark->tied_count
                            ? "."
                            : "");
        }
    return sentence;
}

static double mean_of(const struct report *report, const struct case_view *view,
                      const char *metric)
{
    return report_summary(report, view, metric_named(metric)).mean;
}

static void add_memory(struct document *document, const struct report *report,
                       const struct benchmark_view *benchmark)
{
    struct case_view **order = benchmark_by_standing(benchmark);
    const struct case_view *least = benchmark->best;
    double least_bytes = INFINITY, leaders_least_bytes = INFINITY;
    char *text = NULL;
    for (size_t i = 0; i < benchmark->ranked_count; i++) {
        double bytes = mean_of(report, order[i], "peak_rss_bytes");
        if (order[i]->tied && isfinite(bytes)) {
            text_append(&text, ", ", text ? "%s at %s" : "%s peaks at %s",
                        order[i]->data->label,
                        view_peak(report, order[i]).text);
            leaders_least_bytes = fmin(leaders_least_bytes, bytes);
        }
        if (bytes < least_bytes) {
            least_bytes = bytes;
            least = order[i];
        }
    }
    if (text && least_bytes < NOTABLY_LESS * leaders_least_bytes)
        text_append(&text, "; ",
                    !criterion_is(report->analysis->judged, "time")
                        ? "%s needs the least, %s, and scores %s times worse"
                        : "%s needs the least, %s, and takes %s times as long",
                    least->data->label, view_peak(report, least).text,
                    units_number(least->relative.value).text);
    else if (text && benchmark->tied_count < benchmark->ranked_count)
        text_append(&text, "; ", "no other needs notably less");
    if (text)
        document_add(document, BLOCK_TEXT, "Memory: %s.", text);
    free(text);
    free(order);
}

static void add_pauses(struct document *document, const struct report *report,
                       const struct benchmark_view *benchmark)
{
    char *text = NULL;
    for (size_t i = 0; i < benchmark->case_count; i++) {
        const struct case_view *view = benchmark->cases[i];
        double collections = mean_of(report, view, "collections");
        double longest_ns =
            report_summary(report, view, metric_named("pause_max_ns")).max;
        if (!isfinite(collections))
            continue;
        text_append(&text, "; ", "%s makes %s a pass", view->data->label,
                    metric_show(metric_named("collections"), collections).text);
        if (longest_ns > 0)
            text_append(&text, ", ", "and pauses for up to %s",
                        units_time(longest_ns).text);
        double stall_ns = mean_of(report, view, "stall_ns");
        if (stall_ns > 0)
            text_append(&text, ", ", "and stalls for %s a pass",
                        units_time(stall_ns).text);
    }
    if (text)
        document_add(document, BLOCK_TEXT, "Collections: %s.", text);
    free(text);
}

void view_answer(struct document *document, const struct report *report)
{
    const struct analysis *analysis = report->analysis;
    bool sums_up = analysis->benchmark_count > MAX_SENTENCES;
    if (!report_offers_choice(report))
        view_gist(document, report);
    else if (sums_up)
        view_tally(document, report);
    for (size_t i = 0; !sums_up && i < analysis->benchmark_count; i++) {
        const struct benchmark_view *benchmark = &analysis->benchmarks[i];
        if (benchmark->ranked_count < 2)
            continue;
        char *title = view_benchmark_title(report, benchmark);
        char *sentence = describe_verdict(report, benchmark);
        document_add(document, BLOCK_FINDING, "%s%s%s", title,
                     *title ? ": " : "", sentence);
        free(title);
        free(sentence);
    }
    view_next_step(document, report);
    if (analysis->benchmark_count == 1 &&
        analysis->benchmarks->ranked_count > 1) {
        if (!criterion_is(analysis->judged, "rss") &&
            !report_has_server(report))
            add_memory(document, report, analysis->benchmarks);
        add_pauses(document, report, analysis->benchmarks);
    }
}
