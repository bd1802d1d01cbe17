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
    bool in_full = (report->style.details && !report->kind->has_no_forks) ||
                   report->kind->shows_scores;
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
    view_recommendation(document, report);
    add_emulation(document, report);
    view_answer(document, report);
    if (report_has_scorecard(report)) {
        view_scorecard(document, report);
        view_basis(document, report);
    } else {
        view_heading(document, report);
        view_scores(document, report);
        view_metrics(document, report);
        if (!report_offers_choice(report))
            view_phases(document, report);
    }
    view_failures(document, report);
}

/* A report that has much between its start and its finding says that twice. */
static void lead_with_finding(struct document *document,
                              const struct report *report)
{
    if (document->block_count > 0 && document->blocks->kind == BLOCK_FINDING)
        return;
    struct document lead = {0};
    if (report->kind->gist)
        report->kind->gist(&lead, report);
    const struct block *finding = document_find(document, BLOCK_FINDING);
    size_t tables = 0;
    for (const struct block *at = document->blocks; finding && at < finding;
         at++)
        tables += at->kind == BLOCK_TABLE;
    if (lead.block_count == 0 && finding)
        document_add(&lead, BLOCK_FINDING, "%s", finding->text);
    else
        finding = NULL;
    for (struct block *at = document->blocks;
         at < END_OF(document->blocks, document->block_count); at++) {
        if (at == finding && tables < 2)
            free(at->text);
        else
            *APPEND(lead.blocks, lead.block_count) = *at;
    }
    free(document->blocks);
    *document = lead;
}

void outline_body(struct document *document, const struct report *report)
{
    if (report_is_short(report)) {
        outline_short(document, report);
        return;
    }
    if (report->kind->shows_scores)
        view_recommendation(document, report);
    outline_outcome(document, report);
    view_scorecard(document, report);
    lead_with_finding(document, report);
}
