#include "harness/report/kind.h"

bool kind_ran_nothing(const struct result *result)
{
    for (size_t i = 0; i < result->case_count; i++)
        if (result->cases[i].status != STATUS_UNSUPPORTED)
            return false;
    return result->case_count > 0;
}

enum exit_status kind_status_of_cases(const struct result *result,
                                      enum exit_status otherwise)
{
    if (kind_ran_nothing(result))
        return EXIT_USAGE;
    for (size_t i = 0; i < result->case_count; i++)
        if (case_is_fault(&result->cases[i]))
            return EXIT_FAILED;
    return result_has_warning(result, OUT_OF_TIME_CODE) ? EXIT_INCONCLUSIVE
                                                        : otherwise;
}

enum exit_status kind_plain_status(const struct result *result)
{
    return kind_status_of_cases(result, EXIT_CLEAN);
}

bool kind_has_verdict(const struct result *result)
{
    return result->verdict != VERDICT_NONE;
}

enum exit_status kind_status_of_verdict(const struct result *result)
{
    if (result->verdict == VERDICT_REGRESSION)
        return EXIT_FINDING;
    if (result->verdict == VERDICT_INCONCLUSIVE)
        return EXIT_INCONCLUSIVE;
    return EXIT_CLEAN;
}
