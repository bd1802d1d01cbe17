/* What went wrong, and what to doubt. */
#include "harness/report/views/views.h"

void view_failures(struct document *document, const struct report *report)
{
    size_t unmeasured = 0;
    for (size_t i = 0; i < report->result->case_count; i++) {
        const struct case_view *view = &report->analysis->cases[i];
        const struct bench_case *bench = view->data;
        unmeasured += bench->fork_count == 0;
        if (!case_is_fault(bench) && (bench->status != STATUS_UNSUPPORTED ||
                                      bench->stage == STAGE_TRIAL))
            continue;
        char *title = view_benchmark_title(report, view->benchmark);
        document_add(document, BLOCK_FAILURE, "%s%s%s: %s: %s", title,
                     *title ? " on " : "", bench->label,
                     status_names[bench->status],
                     bench->message ? bench->message : "no reason recorded");
        free(title);
    }
    for (size_t i = 0; i < report->result->warning_count; i++)
        if (text_equal(report->result->warnings[i].code, RUNTIME_CODE))
            document_add(document, BLOCK_TEXT, "%s",
                         report->result->warnings[i].message);
    if (!report->result->complete)
        document_add(document, BLOCK_FAILURE,
                     "This run is incomplete: it ended early%s.",
                     unmeasured
                         ? brief_format(", with %zu of %zu cases not measured",
                                        unmeasured, report->result->case_count)
                               .text
                         : "");
}

/* Paired rounds cancel the machine's noise, so it matters only if it has kept
 * a benchmark from its answer. */
static bool only_blurs_scores(const struct warning *warning,
                              const struct analysis *analysis)
{
    if (text_equal(warning->code, "drift"))
        return true;
    bool is_noise = text_equal(warning->code, "load") ||
                    text_equal(warning->code, "governor");
    for (size_t i = 0; is_noise && i < analysis->benchmark_count; i++)
        if (analysis->benchmarks[i].answer.verdict == ANSWER_UNDECIDED)
            return false;
    return is_noise;
}

void view_warnings(struct document *document, const struct report *report)
{
    const struct result *result = report->result;
    for (size_t i = 0; i < result->warning_count; i++)
        if (!text_equal(result->warnings[i].code, RUNTIME_CODE) &&
            (!report_is_short(report) || !report_offers_choice(report) ||
             !only_blurs_scores(&result->warnings[i], report->analysis)))
            document_add(document, BLOCK_FAILURE, "warning: %s",
                         result->warnings[i].message);
}
