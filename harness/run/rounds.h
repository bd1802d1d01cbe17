/* The one loop of rounds, and the one budget of time. A command says who runs
 * next, and when its question is settled. */
#ifndef GCBENCH_RUN_ROUNDS_H
#define GCBENCH_RUN_ROUNDS_H

#include "harness/run/interleave.h"

enum round_kind { ROUND_WHOLE, ROUND_IN_TURNS };

struct round {
    enum round_kind kind;
    size_t *cases; /* Rising, with room for all of the question's. */
    size_t count;
};

struct question {
    const size_t *cases; /* Rising; NULL stands for all the session's. */
    size_t count;
    int64_t most_rounds; /* 0 for no limit. */

    /* No round starts that would end after this long a session, but for the
     * first, or the first `least_rounds`. 0 for never. */
    int64_t limit_ns, least_rounds;
    bool fail_fast;
    struct interleave_rules turns;

    /* Optional. It gets a whole round of all the cases, and may change that, or
     * the limit. False if the question is settled. */
    bool (*choose)(struct question *question, struct round *next);
    void *context;

    int64_t rounds; /* Whole ones, so far. */
};

enum rounds_end {
    ROUNDS_SETTLED, /* Or no case is left that has not failed. */
    ROUNDS_OUT_OF_TIME,
    ROUNDS_CUT_SHORT /* By a signal, by `fail_fast`, or before one round was
                        done. */
};

/* What a round would take, by each case's last fork. */
int64_t rounds_expected_ns(const struct session *session,
                           const struct round *round);

enum rounds_end rounds_run(struct session *session, struct question *question);

#endif
