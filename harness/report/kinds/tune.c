/* A search for the fastest settings within a budget. */
#include "harness/report/charts/charts.h"
#include "harness/report/views/views.h"

static bool has_tuning(const struct result *result)
{
    return result->tuning != NULL;
}

static enum exit_status tune_status(const struct result *result)
{
    /* A search in which time ran out for all says nothing of the budget. */
    if (!result_has_status(result, STATUS_OK) &&
        result_has_status(result, STATUS_TIMEOUT))
        return EXIT_FAILED;
    return kind_status_of_cases(result, result->recommendation ? EXIT_CLEAN
                                                               : EXIT_FINDING);
}

const struct result_kind kind_tune = {
    .command = "tune",
    .holds_findings = has_tuning,
    .view = view_tune,
    .charts =
        {"tune", "Tuning",
         "Each marker of the search is one candidate. The dashed line is the "
         "budget.",
         charts_tune},
    .exit_status = tune_status,
};
