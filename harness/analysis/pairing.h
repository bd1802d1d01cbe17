/* The ratio of two cases of one benchmark, and its one interval.
 *
 * In a race, two that whole rounds show to be far apart keep that interval,
 * whose variance is in part that of the whole table. Any other pair is judged
 * on its own variance: by its whole rounds or by its turns, whichever give the
 * narrower interval. */
#ifndef GCBENCH_ANALYSIS_PAIRING_H
#define GCBENCH_ANALYSIS_PAIRING_H

#include "harness/analysis/turns.h"

/* Turns can stretch a wider gap than this, and whole rounds soon show it. */
#define FAR_RATIO 1.25

struct pairing_rules {
    const struct metric *metric; /* Lower is better. */
    double confidence;
    size_t rivals;       /* Without a race: cases that could be the fastest. */
    struct spread table; /* In a race: what a pair may borrow. */
};

struct pairing {
    struct ratio ratio; /* The first case's cost over the second's. */
    struct gap gap;     /* In a race: what that was worked out from. */
    bool interleaved;   /* It comes from turns. */
};

/* For `pairing_rules`. */
struct spread pairing_table_spread(const struct bench_case *const *cases,
                                   size_t count, const struct metric *metric);

struct pairing pairing_of(const struct bench_case *first,
                          const struct bench_case *second,
                          const struct pairing_rules *rules);

/* The most that either can take longer than the other, as a share; infinity if
 * that is not bounded. */
double pairing_widest_gap(struct ratio ratio);

#endif
