/* One side judged against another, by compare or by gate. */
#include "harness/report/charts/charts.h"
#include "harness/report/views/views.h"

#define ABOUT_RATIOS                                                           \
    "The dashed line is the threshold. A dotted bar runs off the chart."

/* A case that fails on the new side is a finding, and so in the verdict. */
const struct result_kind kind_compare = {
    .command = "compare",
    .holds_findings = kind_has_verdict,
    .view = view_compare,
    .charts = {"verdicts", "Ratios", ABOUT_RATIOS, charts_compare},
    .exit_status = kind_status_of_verdict,
};

/* Each benchmark has two cases, of which the baseline is the first. */
static enum exit_status gate_status(const struct result *result)
{
    if (kind_ran_nothing(result))
        return EXIT_USAGE;
    for (size_t i = 0; i < result->case_count; i += 2)
        if (case_is_fault(&result->cases[i]))
            return EXIT_FAILED;
    return kind_status_of_verdict(result);
}

const struct result_kind kind_gate = {
    .command = "gate",
    .holds_findings = kind_has_verdict,
    .view = view_gate,
    .charts = {"verdicts", "Ratios", ABOUT_RATIOS, charts_gate},
    .exit_status = gate_status,
};
