/* What a gate would cost on this machine, from pairs of one allocator against
 * itself. The gate's own rule is run on those pairs, drawn again at random. */
#ifndef GCBENCH_STATS_CALIBRATE_H
#define GCBENCH_STATS_CALIBRATE_H

#include "harness/stats/gate.h"

struct pair_log {
    double *logs; /* By pair, then by metric. */
    size_t pairs;
    double elapsed_ns; /* For all of them. */
    struct sequence
        in_turns; /* Times of interleaved pairs, if it can have any. */
};

/* One log for each benchmark of `rules`, each with at least one pair. A gate
 * that has taken `limit_ns` is inconclusive. */
struct estimate calibrate_estimate(const struct pair_log *observed,
                                   const struct gate_rules *rules,
                                   int64_t limit_ns, uint64_t seed);

#endif
