/* A machine's noise, from gate --calibrate. */
#include "harness/report/charts/charts.h"
#include "harness/report/views/views.h"

static bool has_noise(const struct result *result)
{
    return result->noise_count > 0;
}

const struct result_kind kind_calibration = {
    .command = "gate",
    .holds_findings = has_noise,
    .view = view_calibration,
    .gist = view_noise_gist,
    .charts = {"noise", "Noise", "Of the ratio within one pair of forks.",
               charts_noise},
    .exit_status = kind_plain_status,
};
