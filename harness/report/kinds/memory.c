/* Where a program's memory is, and a remedy. */
#include "harness/report/charts/charts.h"
#include "harness/report/views/views.h"

static void add_no_remedy(json_t *json, const struct report *report)
{
    if (!report->result->remedy)
        json_object_set_new(json, "remedy", json_null());
}

static enum exit_status memory_status(const struct result *result)
{
    bool has_breakdown = result->case_count > 0 && result->cases->memory;
    return kind_status_of_cases(result,
                                has_breakdown ? EXIT_CLEAN : EXIT_INCONCLUSIVE);
}

const struct result_kind kind_memory = {
    .command = "memory",
    .view = view_memory,
    .charts = {"parts", "Where the memory is",
               "The parts are stacked, so their top is RSS.", charts_parts},
    .add_derived = add_no_remedy,
    .exit_status = memory_status,
};
