/* Whether a series of sizes is growing without bound. Warm-up, a sawtooth and
 * a single step are not growth. */
#ifndef GCBENCH_STATS_TREND_H
#define GCBENCH_STATS_TREND_H

#include "harness/stats/summary.h"

enum trend_kind {
    TREND_TOO_SHORT,
    TREND_FLAT,
    TREND_UNSETTLED, /* Still rising, but slowing, or in one jump. */
    TREND_CREEPING,  /* Rising steadily, but as yet by too little to be sure. */
    TREND_GROWING,
};

struct trend {
    enum trend_kind kind;
    struct slope bytes_per_second;
};

/* A rise counts once it passes both of these. */
struct trend_floor {
    double bytes, share;
};

/* Live bytes are exact, but resident memory wanders as allocators settle. */
#define TREND_LIVE_FLOOR ((struct trend_floor){16 * KIB, 0.02})
#define TREND_RSS_FLOOR ((struct trend_floor){2 * MIB, 0.1})

/* `seconds` must rise, and may be any other measure of progress. */
struct trend trend_of(const double *seconds, const double *bytes, size_t count,
                      struct trend_floor floor, double confidence);

#endif
