/* Several saved results in one report. */
#include "harness/report/views/views.h"

static bool has_sources(const struct result *result)
{
    return result->source_count > 0;
}

static void view(struct document *document, const struct report *report)
{
    view_heading(document, report);
    view_sources(document, report);
}

const struct result_kind kind_side_by_side = {
    .command = "report",
    .holds_findings = has_sources,
    .ran_plain_rounds = true,
    .view = view,
    .exit_status = kind_plain_status,
};
