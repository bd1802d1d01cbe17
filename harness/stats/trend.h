/* Whether a series of sizes is growing without bound. Warm-up, spikes, a
 * sawtooth, a single step and a cache that has filled are not growth. A rise in
 * steps is, even if they come at ever longer intervals, as long as it keeps its
 * pace. */
#ifndef GCBENCH_STATS_TREND_H
#define GCBENCH_STATS_TREND_H

#include "harness/stats/summary.h"

enum trend_kind {
    TREND_TOO_SHORT,
    TREND_FLAT,      /* Its rate's interval reaches down to 0. */
    TREND_UNSETTLED, /* Still rising, but slowing, or in one jump. */
    TREND_CREEPING,  /* Rising steadily, but as yet by too little to be sure. */
    TREND_GROWING,
};

struct trend {
    enum trend_kind kind;
    struct slope bytes_per_second;
    double rise_bytes; /* From the first judged window to the last. */
};

struct trend_floor {
    double bytes; /* Less is no rise at all; it widens the rate's interval. */
    double share; /* Of the size. A steady rise by less only creeps. */
    double jump_share; /* Of the size. An uneven rise by less is no sign. */
};

/* Live bytes are exact, but resident memory wanders as allocators settle. */
#define TREND_LIVE_FLOOR ((struct trend_floor){32 * KIB, 0, 0.02})
#define TREND_RSS_FLOOR ((struct trend_floor){MIB, 0.05, 0.1})

/* The first third of a run is warm-up. */
#define TREND_WARMUP_SHARE (1.0 / 3)

/* `seconds` must rise, and may be any other measure of progress. */
struct trend trend_of(const double *seconds, const double *bytes, size_t count,
                      struct trend_floor floor, double confidence);

#endif
