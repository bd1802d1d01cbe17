/* Which collector and heap to give a user's program, and how. */
#include <math.h>

#include "harness/analysis/findings/curves.h"
#include "harness/report/views/views.h"

static struct brief show(const struct bench_case *bench, const char *name)
{
    const struct metric *metric = metric_named(name);
    struct summary summary = summary_of_case(bench, metric, 0.95);
    return metric_show(metric, metric->show_worst ? summary.max : summary.mean);
}

static const struct bench_case *case_of(const struct result *result,
                                        enum stage stage, const char *spec)
{
    for (size_t i = 0; i < result->case_count; i++)
        if (result->cases[i].stage == stage &&
            text_equal(result->cases[i].allocator.spec, spec))
            return &result->cases[i];
    return NULL;
}

/* "jvm:gc=g1 in a heap of 64 MiB" */
static char *describe_point(const struct bench_case *point)
{
    return point->curve ? text_format("%s in a heap of %g MiB", point->curve,
                                      (double)point->fixed_heap_bytes / MIB)
                        : text_format("%s in the heap that it chooses itself",
                                      point->label);
}

static void append_figures(char **text, const struct bench_case *bench,
                           const struct bench_case *today)
{
    text_append(text, " ", "It peaks at %s",
                show(bench, "peak_rss_bytes").text);
    if (today)
        text_append(text, " ", "against %s",
                    show(today, "peak_rss_bytes").text);
    if (summary_of_case(bench, metric_named("pause_max_ns"), 0.95).max > 0)
        text_append(text, ", ", "and pauses for up to %s",
                    show(bench, "pause_max_ns").text);
    text_append(text, "", ".");
}

static char *describe_change(const struct report *report,
                             const struct bench_case *point)
{
    const struct result *result = report->result;
    const struct recommendation *advice = result->recommendation;
    const struct bench_case *tried =
                                case_of(result, STAGE_CONFIRM, advice->spec),
                            *today = NULL;
    if (tried && tried + 1 < END_OF(result->cases, result->case_count))
        today = case_is_ranked(tried + 1) ? tried + 1 : NULL;
    struct ratio change = ratio_inverse(
        (struct ratio){advice->speedup, advice->low, advice->high});
    char *name = describe_point(point), *text = text_format("Use %s", name);
    if (!today)
        text_append(&text, ": ", "as it is today, the program fails.");
    else if (isfinite(change.high))
        text_append(&text, ": ", "against the program as it is today, it %s.",
                    view_gain(report, change).text);
    else
        text_append(&text, "", ".");
    append_figures(&text, tried ? tried : point, today);
    free(name);
    return text;
}

static bool has_fixed_point(const struct result *result)
{
    for (size_t i = 0; i < result->case_count; i++)
        if (result->cases[i].stage == STAGE_CURVE && result->cases[i].curve &&
            result->cases[i].status == STATUS_OK)
            return true;
    return false;
}

void view_curve_advice(struct document *document, const struct report *report)
{
    const struct result *result = report->result;
    const struct recommendation *advice = result->recommendation;
    const struct bench_case *point =
        advice ? case_of(result, STAGE_CURVE, advice->spec) : NULL;
    if (!point) {
        document_add(document, BLOCK_FINDING, "There is no advice, since %s.",
                     result_has_status(result, STATUS_OK)
                         ? "the run ended before one was confirmed"
                         : "the program completed on no collector");
        return;
    }
    char *text = NULL;
    if (advice->baseline) {
        text = describe_change(report, point);
    } else {
        text = text_copy("Keep the program as it is.");
        append_figures(&text, point, NULL);
        if (advice->runner_up)
            text_append(&text, " ",
                        "The likeliest rival, %s, was not shown to do better.",
                        advice->runner_up);
        else
            text_append(&text, " ",
                        has_fixed_point(result)
                            ? "No fixed heap did as well in less memory."
                            : "No fixed heap could be measured.");
    }
    document_add(document, BLOCK_FINDING, "%s", text);
    free(text);
    if (advice->baseline)
        view_steps(document, advice, true);
}
