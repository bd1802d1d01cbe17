#include "harness/report/outline.h"

void outline_outcome(struct document *document, const struct report *report)
{
    bool in_full = report->style.details || report->kind->shows_scores;
    if (json_is_true(json_object_get(report->result->machine, "emulated")))
        document_add(document, BLOCK_FAILURE,
                     "This run was emulated: its times and memory are the "
                     "emulator's, not a board's.");
    if (report->kind->view)
        report->kind->view(document, report);
    if (in_full) {
        view_heading(document, report);
        view_scores(document, report);
    }
    view_failures(document, report);
    if (in_full) {
        view_metrics(document, report);
        view_phases(document, report);
    }
}

void outline_whole(struct document *document, const struct report *report)
{
    outline_outcome(document, report);
    view_setting(document, report);
    view_scorecard(document, report);
}
