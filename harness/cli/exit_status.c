#include "harness/cli/exit_status.h"

/* A failure that a command looks for is its finding, not its fault. */
static bool is_fault(const struct result *result, size_t index)
{
    return case_failed(&result->cases[index]) &&
           !text_equal(result->command, "compare");
}

int exit_status_of(const struct result *result)
{
    for (size_t i = 0; i < result->case_count; i++)
        if (is_fault(result, i))
            return EXIT_FAILED;
    if (result->verdict == VERDICT_REGRESSION)
        return EXIT_FINDING;
    return result->verdict == VERDICT_INCONCLUSIVE ? EXIT_INCONCLUSIVE
                                                   : EXIT_CLEAN;
}
