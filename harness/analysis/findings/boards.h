/* One score for each file of a combined result, from the work that all of them
 * did. */
#ifndef GCBENCH_ANALYSIS_FINDINGS_BOARDS_H
#define GCBENCH_ANALYSIS_FINDINGS_BOARDS_H

#include "harness/analysis/analysis.h"
#include "harness/base/text.h"

struct board_score {
    double score;         /* A geometric mean over the shared cases. */
    struct ratio ratio;   /* Of its cost to the first board's. */
    struct words leaders; /* Its allocators that are not shown to be slower than
                             any other. */
};

struct boards {
    struct board_score *items; /* Parallel to the result's sources. */
    size_t count;
    struct words
        allocators; /* That completed every benchmark on every board. */
    size_t benchmark_count;
    char *refusal; /* Why there are no scores; or NULL. */
};

void boards_init(struct boards *boards, const struct analysis *analysis);
void boards_release(struct boards *boards);

#endif
