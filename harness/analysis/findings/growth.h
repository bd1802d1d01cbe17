/* The trends of a soak's readings: of RSS, of live data, and of each part that
 * was measured. */
#ifndef GCBENCH_ANALYSIS_FINDINGS_GROWTH_H
#define GCBENCH_ANALYSIS_FINDINGS_GROWTH_H

#include "harness/model/fork.h"
#include "harness/stats/trend.h"

enum growth_series {
    SERIES_OF_RSS,  /* Without files and LazyFree, which the kernel can drop. */
    SERIES_OF_HELD, /* Live data, resident or not. */
    SERIES_OF_BLOCKS, /* What is resident of that. */
    SERIES_OF_SLACK,  /* Holes and idle pages, without LazyFree. */
    SERIES_OF_HOLES,
    SERIES_OF_OWN_MAPS,
    SERIES_OF_STACKS,
    SERIES_OF_MAPPED, /* The last two, whether processes share them or not. */
    SERIES_OF_DATA,
    SERIES_OF_UNSEEN, /* With the allocator's tables. */
    GROWTH_SERIES
};

/* A series that was not measured is TREND_TOO_SHORT. */
struct growth_trends {
    struct trend of[GROWTH_SERIES];
};

struct growth_trends growth_trends_of(const struct fork *fork,
                                      double confidence);

/* The reading of median RSS among those just after the warm-up, or just before
 * the end. NULL if none of them has parts. */
const struct memory_parts *growth_parts_at_start(const struct fork *fork);
const struct memory_parts *growth_parts_at_end(const struct fork *fork);

#endif
