/*
 * Interleaving: two cases take turns, and so meet the same noise.
 * The first of a pair holds the runs, and all state is kept there.
 */
#ifndef GCBENCH_RUN_INTERLEAVE_H
#define GCBENCH_RUN_INTERLEAVE_H

#include "harness/run/session.h"

struct interleave_rules {
    int64_t slice_ns;     /* To start from. */
    double most_slowdown; /* Of a side in slices, over its whole forks. */
    double most_waiting;  /* Of a side's time, which CPU time would miss. */
    const struct metric *judged;
    bool was_asked_for;
};

/* What the command line says. */
struct interleave_choice {
    bool on, asked_for;
    int64_t slice_ns; /* 0 for the default. */
};

/* For two different allocators, and for two builds of one, which cold caches
 * slow alike, and so can have shorter slices. */
struct interleave_rules
interleave_rules_for_rivals(struct interleave_choice choice,
                            const struct metric *judged);
struct interleave_rules
interleave_rules_for_twins(struct interleave_choice choice,
                           const struct metric *judged);

/* Why the pair cannot be interleaved, or NULL. Both need a whole fork. */
const char *interleave_obstacle(const struct session *session,
                                const size_t pair[2],
                                const struct interleave_rules *rules);

/* Whether a case may be alive beside another. A program is watched once to find
 * that out; until then it is no obstacle. */
bool interleave_may_copy(struct session *session, size_t index,
                         const struct interleave_rules *rules);

/* Adds a run, unless a side may not be copied, or does not finish. */
void interleave_run(struct session *session, const size_t pair[2],
                    const struct interleave_rules *rules);

/* Adds a run to the check of the pair's latest runs, in slices a quarter as
 * long. */
void interleave_run_shorter(struct session *session, const size_t pair[2]);

/* Sets the pair's latest runs aside if their slices distort the ratio. Later
 * runs get longer slices, once; then the pair has an obstacle. Call it after
 * each new run or whole round. */
void interleave_check(struct session *session, const size_t pair[2],
                      const struct interleave_rules *rules);

#endif
