#include "harness/report/kinds/kind_list.h"

#include "harness/base/text.h"

/* One line for each kind. */
/* clang-format off */
#define KINDS(X) \
    X(run) \
    X(exec) \
    X(side_by_side) \
    X(compare) \
    X(gate) \
    X(calibration) \
    X(tune) \
    X(soak) \
    X(memory) \
    X(checks) \
    X(curve) \
    /* end */
/* clang-format on */

#define DECLARE(name) extern const struct result_kind kind_##name;
#define ENTRY(name) &kind_##name,

KINDS(DECLARE)

const struct result_kind *kind_of(const struct result *result)
{
    static const struct result_kind *const kinds[] = {KINDS(ENTRY)};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        const struct result_kind *kind = kinds[i];
        if (text_equal(kind->command, result->command) &&
            (!kind->holds_findings || kind->holds_findings(result)))
            return kind;
    }
    return &kind_exec;
}
