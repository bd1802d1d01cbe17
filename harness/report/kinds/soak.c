/* One long fork of each case, and a diagnosis of its memory. */
#include "harness/report/charts/charts.h"
#include "harness/report/views/views.h"

static enum exit_status soak_status(const struct result *result)
{
    enum exit_status worst = EXIT_CLEAN;
    for (size_t i = 0; i < result->case_count; i++) {
        const struct diagnosis *diagnosis = result->cases[i].diagnosis;
        if (!diagnosis)
            continue;
        if (diagnosis_is_alarm(diagnosis))
            worst = EXIT_FINDING;
        else if (diagnosis->verdict == DIAGNOSIS_INCONCLUSIVE &&
                 worst == EXIT_CLEAN)
            worst = EXIT_INCONCLUSIVE;
    }
    return kind_status_of_cases(result, worst);
}

const struct result_kind kind_soak = {
    .command = "soak",
    .view = view_soak,
    .charts =
        {"soak", "Growth",
         "Live is the workload's own count, and reachable the collector's.",
         charts_soak},
    .exit_status = soak_status,
};
