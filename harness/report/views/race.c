/* How a race reached its answer, and how to go on if it reached none. */
#include <inttypes.h>
#include <math.h>

#include "harness/model/secrets.h"
#include "harness/report/views/phrases.h"
#include "harness/report/views/views.h"

/* A longer run is at least this many times as long, and is offered only if it
 * ends within these minutes. */
#define LEAST_GROWTH 2.0
#define MOST_MINUTES 9

static bool is_undecided(const struct benchmark_view *benchmark)
{
    return benchmark->ranked_count > 1 &&
           benchmark->answer.verdict == ANSWER_UNDECIDED;
}

/* An interval narrows with the root of the time spent. It must come to exclude
 * either 1 or the margin, whichever lies further from the estimate. One of very
 * few rounds says little of that, and narrows much faster. */
static double growth_needed(struct ratio ratio)
{
    enum { FEW_ROUNDS = 4, ENOUGH_ROUNDS = 30 };
    if (ratio.pairs < FEW_ROUNDS)
        return (double)ENOUGH_ROUNDS / fmax((double)ratio.pairs, 1);
    double gap = fabs(log(ratio.value));
    double wanted = fmax(gap, log1p(EQUIVALENCE_MARGIN) - gap);
    double growth = pow(log(ratio.high / ratio.value) / wanted, 2);
    return isfinite(growth) ? growth : 0;
}

static int64_t minutes_needed(const struct report *report)
{
    double growth = LEAST_GROWTH;
    for (size_t i = 0; i < report->result->case_count; i++) {
        const struct case_view *view = &report->analysis->cases[i];
        if (is_undecided(view->benchmark) && view->tied)
            growth = fmax(growth, growth_needed(view->relative));
    }
    double needed_ns = growth * (double)report->result->elapsed_ns;
    return (int64_t)fmin(fmax(ceil(needed_ns / (double)MINUTE_NS), 1),
                         MOST_MINUTES + 1);
}

/* "--alloc=a,b", ready for a shell; NULL if all is decided. */
static char *alloc_option(const struct report *report)
{
    json_t *seen = json_object();
    char *specs = NULL;
    for (size_t i = 0; i < report->result->case_count; i++) {
        const struct case_view *view = &report->analysis->cases[i];
        const char *spec = view->data->allocator.spec;
        if (!is_undecided(view->benchmark) || !view->tied || !spec ||
            json_object_get(seen, spec))
            continue;
        json_object_set_new(seen, spec, json_true());
        text_append(&specs, ",", specs ? "%s" : "--alloc=%s", spec);
    }
    json_decref(seen);
    /* Commands with no --alloc ran on their own mallocs. */
    const char *line = report->result->command_line;
    bool names_none =
        line && strstr(line, "--command") && !strstr(line, "--alloc");
    char *quoted = !specs       ? NULL
                   : names_none ? text_copy("")
                                : text_shell_quote(specs);
    free(specs);
    return quoted;
}

void view_next_step(struct document *document, const struct report *report)
{
    const struct result *result = report->result;
    char *alloc =
        minutes_needed(report) <= MOST_MINUTES ? alloc_option(report) : NULL;
    if (!alloc)
        return;
    if (!result->work_arguments) {
        document_add(document, BLOCK_TEXT,
                     "To settle it, run the leaders again without --forks.");
        free(alloc);
        return;
    }
    if (secrets_has_placeholder(alloc) ||
        secrets_has_placeholder(result->work_arguments)) {
        document_add(
            document, BLOCK_TEXT,
            "To settle it, run the leaders again with --max-time=%" PRId64
            "min.",
            minutes_needed(report));
        free(alloc);
        return;
    }
    bool are_close =
        report->analysis->benchmark_count == 1 &&
        report->analysis->benchmarks->answer.within <= CLOSE_MARGIN;
    document_add(document, BLOCK_TEXT,
                 are_close ? "This should narrow the gap between the leaders:"
                           : "This should settle it:");
    document_add(
        document, BLOCK_CODE, "gcbench %s%s%s --max-time=%" PRId64 "min%s%s",
        result->command, *alloc ? " " : "", alloc, minutes_needed(report),
        *result->work_arguments ? " " : "", result->work_arguments);
    free(alloc);
}

static const char *time_judged(const struct analysis *analysis)
{
    size_t own = 0;
    for (size_t i = 0; i < analysis->benchmark_count; i++)
        own += answer_judges_own_time(&analysis->benchmarks[i].answer);
    if (own == 0)
        return "wall time";
    if (own == analysis->benchmark_count)
        return "own time: wall time less waiting for a CPU";
    return "own time (wall time less waiting for a CPU), or wall time where a "
           "fork had several threads";
}

static void add_interleaved(char **text, const struct analysis *analysis)
{
    const struct result *result = analysis->result;
    bool took_turns = false;
    const struct bench_case *sharer = NULL;
    for (size_t i = 0; i < result->case_count; i++) {
        took_turns |= analysis->cases[i].interleaved;
        sharer =
            !sharer && result->cases[i].shares ? &result->cases[i] : sharer;
    }
    if (took_turns)
        text_append(text, " ", "Close ratios come from rounds in turns.");
    if (sharer)
        text_append(text, " ",
                    "Whole forks were used for %s, since a run of it %s.",
                    text_equal(sharer->workload, PROGRAM_WORKLOAD_NAME)
                        ? "the program"
                        : sharer->workload,
                    sharer->shares);
}

static void add_set_aside(char **text, const struct result *result)
{
    const struct bench_case *owner = NULL;
    const struct interleaving *last = NULL;
    size_t count = 0;
    for (const struct bench_case *bench = result->cases;
         bench < END_OF(result->cases, result->case_count); bench++) {
        for (size_t i = 0; i < bench->interleaving_count; i++) {
            if (bench->interleavings[i].set_aside) {
                owner = bench;
                last = &bench->interleavings[i];
                count++;
            }
        }
    }
    if (!last)
        return;
    text_append(text, " ",
                "Runs of %s and %s in turns of %s were set aside, since %s%s.",
                owner->label, last->rival,
                units_time((double)last->slice_ns).text, last->set_aside,
                count > 1 ? brief_format(" (one of %zu such sets)", count).text
                          : "");
}

void view_basis(struct document *document, const struct report *report)
{
    char *text = NULL;
    const struct analysis *analysis = report->analysis;
    if (analysis->cost == metric_named("latency_with_release_ns") &&
        report_offers_choice(report))
        text = text_copy(
            "Ratios are of the mean latency of an allocation and its release.");
    else if (!criterion_is(analysis->judged, "time") &&
             report_offers_choice(report) &&
             report->result->comparison_count == 0)
        text = text_format(
            "Relative is how many times worse its %s is than the best.",
            view_judged_name(report));
    else if (analysis->raced)
        text = text_format("Time is %s.", time_judged(analysis));
    add_interleaved(&text, analysis);
    add_set_aside(&text, report->result);
    if (text)
        document_add(document, BLOCK_TEXT, "%s", text);
    free(text);
}
