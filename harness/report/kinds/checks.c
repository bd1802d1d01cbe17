/* Mallocs held to their contract. */
#include "harness/report/views/views.h"

static enum exit_status checks_status(const struct result *result)
{
    bool is_broken = false;
    for (size_t i = 0; i < result->case_count; i++)
        is_broken |= checks_broken_count(result->cases[i].checks,
                                         result->cases[i].check_count) > 0;
    return kind_status_of_cases(result, is_broken ? EXIT_FINDING : EXIT_CLEAN);
}

const struct result_kind kind_checks = {
    .command = "check-malloc",
    .has_no_forks = true,
    .view = view_checks,
    .exit_status = checks_status,
};
