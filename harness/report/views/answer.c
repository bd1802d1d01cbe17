/* Which allocator is fastest, in a sentence, and what to choose by next. */
#include <float.h>
#include <gsl/gsl_sort_double.h>
#include <math.h>

#include "allocators/catalog.h"
#include "harness/analysis/figures.h"
#include "harness/report/views/phrases.h"
#include "harness/report/views/views.h"

#define NOTABLY_LESS 0.98
#define NOTABLY_WORSE 1.25
#define MOST_USEFUL_GAP 9.0
enum { MAX_SENTENCES = 6 };

/* Rounded up, so that the bound shown is never the tighter. */
static struct brief show_gap(double share)
{
    if (share >= 1)
        return brief_format("a factor of %g", ceil(10 * (1 + share)) / 10);
    return brief_format("%g%%", share < 0.1 ? ceil(1000 * share) / 10
                                            : ceil(100 * share));
}

size_t *view_order(const struct ranking *ranking,
                   const struct bench_case *const *cases, size_t count)
{
    double *ratios = memory_new(count, sizeof *ratios);
    size_t *order = memory_new(count, sizeof *order);
    for (size_t i = 0; i < count; i++) {
        const struct standing *standing = &ranking->standings[i];
        ratios[i] = standing->best   ? 0
                    : standing->tied ? fmin(standing->relative.value, DBL_MAX)
                    : case_is_ranked(cases[i])
                        ? fmin(standing->relative.value, INFINITY)
                        : INFINITY;
    }
    gsl_sort_index(order, ratios, 1, count);
    free(ratios);
    return order;
}

char *view_leaders(const struct report *report, const struct answer *answer,
                   const struct bench_case *const *cases, size_t count)
{
    const struct ranking *ranking = &answer->ranking;
    bool is_time = criterion_is(report->analysis->judged, "time");
    const char *best = cases[answer->best]->label,
               *figure = is_time ? "" : view_judged_name(report);
    if (answer->verdict == ANSWER_FASTEST)
        return text_format(is_time ? "%s is fastest%s" : "%s has the best %s",
                           best, figure);
    size_t *order = view_order(ranking, cases, count);
    char *names = NULL, *text = NULL;
    for (size_t i = 0, named = 0; i < count; i++)
        if (ranking->standings[order[i]].tied)
            text_append(&names, ++named == ranking->tied_count ? " and " : ", ",
                        "%s", cases[order[i]]->label);
    if (answer->verdict == ANSWER_AT_FLOOR) {
        text = text_format(
            "%s share the best %s, since under %s it is this machine's own "
            "noise",
            names, figure,
            units_time(answer_floor_ns(cases, count, answer->rules.metric))
                .text);
    } else if (answer->within <= CLOSE_MARGIN) {
        text = text_format("%s are within %s of each other%s%s", names,
                           show_gap(answer->within).text, is_time ? "" : " in ",
                           figure);
    } else {
        text = text_format(is_time ? "%s is likely fastest%s"
                                   : "%s likely has the best %s",
                           best, figure);
        text_append(&text, ", ", "but that is not proved");
        if (answer->within < MOST_USEFUL_GAP)
            text_append(&text, ": ", "%s may differ by up to %s", names,
                        show_gap(answer->within).text);
        else
            text_append(&text, ": ",
                        "there were too few rounds to bound the gap between %s",
                        names);
        size_t last = order[ranking->tied_count - 1];
        double ratio = ranking->standings[last].relative.value;
        if (ratio > NOTABLY_WORSE)
            text_append(&text, ". ", "So far %s %s", cases[last]->label,
                        view_loss(report, brief_format("%.1f", ratio)).text);
    }
    free(order);
    free(names);
    return text;
}

char *view_verdict(const struct report *report,
                   const struct benchmark_view *benchmark)
{
    char *text = view_leaders(report, &benchmark->answer, benchmark->data,
                              benchmark->case_count);
    struct case_view **order = benchmark_by_standing(benchmark);
    size_t losers = benchmark->ranked_count - benchmark->tied_count, next = 0;
    while (losers > 0 && order[next]->tied)
        next++;
    if (losers > 0)
        text_append(&text, ", and ", losers > 1 ? "the next, %s, %s" : "%s %s",
                    order[next]->data->label,
                    view_loss(report, view_ratio(order[next]->relative)).text);
    free(order);
    return text;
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
                    view_rough_ratio(least->relative).text);
    else if (text && benchmark->tied_count < benchmark->ranked_count)
        text_append(&text, "; ", "no other needs notably less");
    if (text)
        document_add(document, BLOCK_TEXT, "Memory: %s.", text);
    free(text);
    free(order);
}

static bool collects(const struct bench_case *bench)
{
    return catalog_backend_of(bench->allocator.name)->collects;
}

static void add_pauses(struct document *document, const struct report *report,
                       const struct benchmark_view *benchmark)
{
    char *text = NULL;
    bool has_collector = false;
    for (size_t i = 0; i < benchmark->case_count; i++)
        has_collector |= collects(benchmark->data[i]);
    for (size_t i = 0; i < benchmark->case_count; i++) {
        const struct case_view *view = benchmark->cases[i];
        double collections = mean_of(report, view, "collections");
        double longest_ns =
            report_summary(report, view, metric_named("pause_max_ns")).max;
        /* A program's own collector does much the same beside any malloc. */
        if (!isfinite(collections) ||
            (view->data->command && has_collector && !collects(view->data)))
            continue;
        const char *unit = !view->data->command         ? "pass"
                           : case_is_server(view->data) ? "load"
                                                        : "run";
        text_append(&text, "; ", "%s makes %s a %s", view->data->label,
                    metric_show(metric_named("collections"), collections).text,
                    unit);
        if (view->data->command && longest_ns > 0)
            text_append(&text, " ", "in %s of its time",
                        metric_show(metric_named("gc_share"),
                                    mean_of(report, view, "gc_share"))
                            .text);
        if (longest_ns > 0)
            text_append(&text, ", ", "and pauses for up to %s",
                        units_time(longest_ns).text);
        double stall_ns = mean_of(report, view, "stall_ns");
        if (stall_ns > 0)
            text_append(&text, ", ", "and stalls for %s a %s",
                        units_time(stall_ns).text, unit);
    }
    if (text)
        document_add(document, BLOCK_TEXT, "Collections: %s.", text);
    free(text);
}

void view_answer(struct document *document, const struct report *report)
{
    const struct analysis *analysis = report->analysis;
    bool sums_up = analysis->benchmark_count > MAX_SENTENCES,
         is_said =
             report->kind->shows_scores &&
             (analysis->benchmark_count == 1 || report_has_scorecard(report));
    if (!report_offers_choice(report))
        view_gist(document, report);
    else if (sums_up && !is_said)
        view_tally(document, report);
    for (size_t i = 0; !sums_up && !is_said && i < analysis->benchmark_count;
         i++) {
        const struct benchmark_view *benchmark = &analysis->benchmarks[i];
        if (benchmark->ranked_count < 2)
            continue;
        char *title = view_benchmark_title(report, benchmark);
        char *sentence = view_verdict(report, benchmark);
        document_add(document, BLOCK_FINDING, "%s%s%s.", title,
                     *title ? ": " : "", sentence);
        free(title);
        free(sentence);
    }
    if (!report_has_scorecard(report))
        view_next_step(document, report);
    if (analysis->benchmark_count == 1 &&
        analysis->benchmarks->ranked_count > 1) {
        if (!criterion_is(analysis->judged, "rss") &&
            !report_has_server(report) && case_rate(report->result->cases) == 0)
            add_memory(document, report, analysis->benchmarks);
        add_pauses(document, report, analysis->benchmarks);
    }
}
