/* Several saved results in one report. */
#include "harness/analysis/findings/boards.h"
#include "harness/report/charts/charts.h"
#include "harness/report/views/views.h"

static bool has_sources(const struct result *result)
{
    return result->source_count > 0;
}

static void view(struct document *document, const struct report *report)
{
    view_heading(document, report);
    view_boards(document, report);
    view_sources(document, report);
}

static void add_boards(json_t *json, const struct report *report)
{
    struct boards boards;
    boards_init(&boards, report->analysis);
    json_t *list = json_array();
    for (size_t i = 0; i < boards.count; i++) {
        const struct board_score *board = &boards.items[i];
        json_t *leaders = json_array();
        for (size_t j = 0; j < board->leaders.count; j++)
            json_array_append_new(leaders,
                                  shape_json_text(board->leaders.items[j]));
        json_array_append_new(
            list,
            json_pack("{sI so so so so so}", "source", (json_int_t)i, "score",
                      shape_json_real(board->score), "ratio",
                      shape_json_real(board->ratio.value), "low",
                      shape_json_real(board->ratio.low), "high",
                      shape_json_real(board->ratio.high), "leaders", leaders));
    }
    json_object_set_new(json, "boards", list);
    boards_release(&boards);
}

const struct result_kind kind_side_by_side = {
    .command = "report",
    .holds_findings = has_sources,
    .ran_plain_rounds = true,
    .view = view,
    .charts = {"boards", "Boards",
               "Each score over the first board's; the dashed line is 1.",
               charts_boards},
    .add_derived = add_boards,
    .exit_status = kind_plain_status,
};
