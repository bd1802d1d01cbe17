/*
 * A race: rounds that leave out each case once it is shown to be slower, until
 * every benchmark has an answer or the time is up.
 */
#ifndef GCBENCH_RUN_RACE_H
#define GCBENCH_RUN_RACE_H

#include "harness/run/interleave.h"

struct race_request {
    /* 0: 90 seconds, or ten times the first round if that is longer. */
    int64_t max_time_ns;

    /* If it was asked for, the best two are interleaved even when the answer
     * is known, until their ratio is known to RACE_REFINED. */
    struct interleave_choice interleaving;

    bool fail_fast;
};

#define RACE_REFINED 0.02

/* The session's cases of one benchmark must be neighbours. Sets the result's
 * `complete` and `stopping`. */
void race_run(struct session *session, const struct race_request *request);

#endif
