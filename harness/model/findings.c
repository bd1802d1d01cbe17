#include "harness/model/findings.h"

#include "harness/model/shape_rows.h"

const char *const verdict_names[] = {"", "pass", "inconclusive", "regression",
                                     NULL};

#define ITEM struct comparison
const struct shape comparison_shape = SHAPE(
    "comparison", SCALAR(TEXT, REQUIRED, workload, "its name"),
    SCALAR(TEXT, OPTIONAL, benchmark,
           "the workload and what was chosen for it"),
    SCALAR(TEXT, OPTIONAL, allocator, "compare: the label on both sides"),
    SCALAR(TEXT, REQUIRED, metric, "time, rss, pause or collections"),
    SCALAR(REAL, ALWAYS, ratio, "candidate over baseline"),
    SCALAR(REAL, ALWAYS, low, "of the ratio's interval"),
    SCALAR(REAL, ALWAYS, high, "of the ratio's interval; null if unbounded"),
    CHOICE(REQUIRED, verdict, verdict_names, "against the threshold"),
    SCALAR(BOOL, ALWAYS, advisory,
           "if true, it does not count towards the verdict"),
    SCALAR(INT, ALWAYS, pairs, "of forks; null in compare, which has none"),
    SCALAR(TEXT, OPTIONAL, message, "why there is no ratio or no verdict"));
#undef ITEM

#define ITEM struct unmatched
const struct shape unmatched_shape =
    SHAPE("unmatched", SCALAR(TEXT, REQUIRED, name, "of the case"),
          SCALAR(TEXT, REQUIRED, reason, "such as being in one file only"));
#undef ITEM
