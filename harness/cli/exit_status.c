#include "harness/cli/exit_status.h"

/* To a verdict, a case that fails on the new side is a finding. */
static bool is_fault(const struct result *result,
                     const struct bench_case *bench)
{
    if (text_equal(result->command, "gate") && result->verdict != VERDICT_NONE)
        return case_failed(bench) &&
               text_equal(bench->allocator.label, "baseline");
    return case_is_fault(bench) && !text_equal(result->command, "compare");
}

int exit_status_of(const struct result *result)
{
    /* A search in which time ran out for all says nothing of the budget. */
    if (result->tuning && !result_has_status(result, STATUS_OK) &&
        result_has_status(result, STATUS_TIMEOUT))
        return EXIT_FAILED;
    bool finding = result->verdict == VERDICT_REGRESSION ||
                   (result->tuning && !result->recommendation);
    bool unsure = result->verdict == VERDICT_INCONCLUSIVE;
    for (size_t i = 0; i < result->case_count; i++) {
        const struct bench_case *bench = &result->cases[i];
        if (is_fault(result, bench))
            return EXIT_FAILED;
        finding |= bench->diagnosis && diagnosis_is_alarm(bench->diagnosis);
        unsure |= bench->diagnosis &&
                  bench->diagnosis->verdict == DIAGNOSIS_INCONCLUSIVE;
    }
    return finding ? EXIT_FINDING : unsure ? EXIT_INCONCLUSIVE : EXIT_CLEAN;
}
