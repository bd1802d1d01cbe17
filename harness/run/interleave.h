/* Rounds in turns: several cases are alive at once, one runs at a time, and so
 * all meet the same noise. Such a round gives a ratio for each pair of them,
 * which the earlier case of the pair holds. */
#ifndef GCBENCH_RUN_INTERLEAVE_H
#define GCBENCH_RUN_INTERLEAVE_H

#include "harness/process/request.h"
#include "harness/run/session.h"

struct interleave_rules {
    int64_t turn_ns;     /* To start from. */
    double most_waiting; /* Of a side's time, which CPU time would miss. */
    const struct metric *judged;
    bool are_twins;
};

/* What the command line says. */
struct interleave_choice {
    bool on, asked_for;
    int64_t turn_ns; /* 0 for the default. */
};

/* Cold caches slow twins alike, such as two builds of one allocator. So they
 * get short turns, and longer ones if those fail. For others, some rounds have
 * shorter turns, which measure what cold caches do to the ratio. */
struct interleave_rules interleave_rules_of(struct interleave_choice choice,
                                            const struct metric *judged,
                                            bool are_twins);

/* Why these cases, in any order, cannot take turns together now; or NULL. */
const char *interleave_obstacle(const struct session *session,
                                const size_t *cases, size_t count,
                                const struct interleave_rules *rules);

/* Runs a round of cases that have no obstacle, in rising order. It is dropped
 * if any is about to share something, fails, or does less than it should. */
void interleave_run(struct session *session, const size_t *cases, size_t count,
                    const struct interleave_rules *rules);

/* Sets aside the runs of each pair whose whole forks contradict them. Call it
 * after every round. */
void interleave_check(struct session *session, const size_t *cases,
                      size_t count);

#endif
