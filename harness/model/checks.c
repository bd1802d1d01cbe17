#include "harness/model/checks.h"

#include "harness/model/shape_rows.h"

static const char *const kind_names[] = {"contract", "hardening", NULL};

#define ITEM struct check_outcome
const struct shape check_shape = SHAPE(
    "check", SCALAR(TEXT, REQUIRED, name, "of the check"),
    CHOICE(REQUIRED, kind, kind_names,
           "only a check of the contract counts towards the exit status"),
    SCALAR(BOOL, REQUIRED, passed,
           "for hardening: true if it stopped the program on purpose"),
    SCALAR(MAYBE, OPTIONAL, skipped,
           "true if it could not be run, and so did not pass or fail"),
    SCALAR(TEXT, ALWAYS, detail,
           "what went wrong, or a choice that the rule leaves open"),
    SCALAR(TEXT, REQUIRED, rule, "what was checked, and whose rule that is"));
#undef ITEM

size_t checks_broken_count(const struct check_outcome *checks, size_t count)
{
    size_t broken = 0;
    for (size_t i = 0; i < count; i++)
        broken += checks[i].kind == CHECK_CONTRACT && !checks[i].passed &&
                  checks[i].skipped != MAYBE_YES;
    return broken;
}
