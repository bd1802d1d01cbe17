/* What went wrong, and what to doubt. */
#include "harness/report/views/views.h"

void view_failures(struct document *document, const struct report *report)
{
    size_t unmeasured = 0;
    for (size_t i = 0; i < report->result->case_count; i++) {
        const struct case_view *view = &report->analysis->cases[i];
        const struct bench_case *bench = view->data;
        unmeasured += bench->fork_count == 0;
        if (!case_is_fault(bench))
            continue;
        char *title = view_benchmark_title(report, view->benchmark);
        document_add(document, BLOCK_FAILURE, "%s%s%s: %s: %s", title,
                     *title ? " on " : "", bench->allocator.label,
                     status_names[bench->status],
                     bench->message ? bench->message : "no reason recorded");
        free(title);
    }
    if (!report->result->complete)
        document_add(document, BLOCK_FAILURE,
                     "This run is incomplete: it ended early%s.",
                     unmeasured
                         ? brief_format(", with %zu of %zu cases not measured",
                                        unmeasured, report->result->case_count)
                               .text
                         : "");
}

void view_warnings(struct document *document, const struct result *result)
{
    for (size_t i = 0; i < result->warning_count; i++)
        document_add(document, BLOCK_FAILURE, "warning: %s",
                     result->warnings[i].message);
}
