/* Ranks entrants that ran in the same rounds, lower values being better. */
#ifndef GCBENCH_STATS_RANKING_H
#define GCBENCH_STATS_RANKING_H

#include "harness/stats/summary.h"

enum entry {
    ENTRY_ABSENT,   /* It has no figure to compare. */
    ENTRY_UNRANKED, /* Compared with the best, but it cannot be the best. */
    ENTRY_RANKED
};

struct entrant {
    enum entry entry;
    struct samples samples;
};

struct standing {
    /* Over the best. ranking_of corrects the interval for every pair that
     * might have been compared. NaN if it is absent, or there is no other. */
    struct ratio relative;
    double figure; /* In a race: its cost in an average round. Otherwise 0. */
    bool interleaved; /* That ratio comes from interleaved runs. */
    bool best;
    /* Ranked, and not shown to be worse than the best; or the best. */
    bool tied;
};

struct ranking {
    /* Parallel to the entrants; the caller frees it. */
    struct standing *standings;
    size_t ranked_count, tied_count;
};

struct ranking ranking_of(const struct entrant *entrants, size_t count,
                          double confidence);

/* Frees a list and the samples of its entrants. */
void entrants_free(struct entrant *entrants, size_t count);

#endif
