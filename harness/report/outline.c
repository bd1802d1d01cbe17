#include "harness/report/outline.h"

static void add_emulation(struct document *document,
                          const struct report *report)
{
    if (json_is_true(json_object_get(report->result->machine, "emulated")))
        document_add(document, BLOCK_FAILURE,
                     "This run was emulated: its times and memory are the "
                     "emulator's, not a board's.");
}

void outline_outcome(struct document *document, const struct report *report)
{
    bool in_full = report->style.details || report->kind->shows_scores;
    add_emulation(document, report);
    if (report->kind->view)
        report->kind->view(document, report);
    if (report->kind->ran_plain_rounds && in_full)
        view_answer(document, report);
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

static void outline_short(struct document *document,
                          const struct report *report)
{
    add_emulation(document, report);
    view_suite_finding(document, report);
    view_answer(document, report);
    if (report_has_scorecard(report)) {
        view_scorecard(document, report);
        view_basis(document, report);
    } else {
        view_heading(document, report);
        view_scores(document, report);
        view_metrics(document, report);
    }
    view_failures(document, report);
    document_add(
        document, BLOCK_TEXT,
        "--details shows the other tables, the versions and the machine.");
}

void outline_whole(struct document *document, const struct report *report)
{
    if (report_is_short(report)) {
        outline_short(document, report);
        return;
    }
    view_suite_finding(document, report);
    outline_outcome(document, report);
    view_setting(document, report);
    view_scorecard(document, report);
}
