/* The state of a search for the fastest allocator within a memory budget.
 * tune_explore proposes candidates, and tune_decide picks and confirms one. */
#ifndef GCBENCH_TUNE_TUNER_H
#define GCBENCH_TUNE_TUNER_H

#include "harness/run/rounds.h"

/* A fixed heap is recommended only if this share of it is enough too. Near its
 * least size, a conservative collector runs out in one fork of many. */
#define TIGHTER_HEAP_SHARE 0.8

struct candidate {
    const struct contender *contender;
    const struct contender *base; /* What it is a variation of. */
    size_t index;                 /* Of its case. */
    bool eligible;                /* It may be recommended. */
    int64_t hidden_pause_ns;      /* Seen by timing allocations; else 0. */
};

struct tuner {
    struct session *session;
    struct benchmark *benchmark; /* The search may give it more iterations. */
    const struct contenders *bases; /* As the user gave them. */
    int64_t budget_bytes;           /* UNKNOWN: twice the collector's peak. */
    int64_t max_pause_ns;           /* UNKNOWN: any. */
    int64_t max_time_ns;
    struct interleave_choice interleaving;

    struct benchmark long_benchmark;
    bool makes_garbage; /* A collector as given collected, so all must. */
    struct contenders opened;
    struct candidate **candidates;
    size_t candidate_count;
    int64_t timeout_ns; /* For each fork; 0 for the default. */
};

void tuner_release(struct tuner *tuner);

/* Whether less than `share` of the time allowed is spent. */
bool tuner_has_time(const struct tuner *tuner, double share);

/* The same, for a step that the answer depends on: warns if it is left out. */
bool tuner_has_time_or_warn(struct tuner *tuner, double share);

/* `base` with more keys, such as ":batch=1", after one fork of it. Returns the
 * earlier candidate if there is one, and NULL if the SPEC is refused. */
struct candidate *tuner_try(struct tuner *tuner, const struct contender *base,
                            const char *keys);

/* Whether it keeps its limits in a fork that is several times as long. */
bool tuner_stays_within_limits(struct tuner *tuner,
                               const struct candidate *candidate);

/* For one that outgrew the budget by a little: the same with that much less
 * heap. NULL if that is no remedy. */
struct candidate *tuner_try_smaller_heap(struct tuner *tuner,
                                         const struct candidate *candidate);

/* Rounded down to a size that reads well. */
double tuner_in_steps(double heap_bytes);

/* Whether it has no fixed heap, or completes such forks in a tighter one. */
bool tuner_has_heap_to_spare(struct tuner *tuner,
                             const struct candidate *candidate);

/* A case that is no candidate of its own. */
size_t tuner_add_case(struct tuner *tuner, const struct contender *contender,
                      enum stage stage);

/* The moment of the session at which `share` of the time allowed is spent. */
int64_t tuner_limit_ns(const struct tuner *tuner, double share);

/* Gives every fork from now on this long. */
void tuner_set_timeout(struct tuner *tuner, int64_t timeout_ns);

const struct bench_case *tuner_case(const struct tuner *tuner,
                                    const struct candidate *candidate);

/* Of the judged metric. */
double tuner_median_cost(const struct tuner *tuner,
                         const struct candidate *candidate);

/* The most that any fork of the case used. */
int64_t tuner_peak_bytes(const struct bench_case *bench);

/* That, with a margin for the forks that were not run. */
double tuner_needed_bytes(const struct tuner *tuner,
                          const struct candidate *candidate,
                          const struct bench_case *bench);

/* A little under the budget, since the next fork may use a few pages more. */
double tuner_usable_bytes(const struct tuner *tuner);

bool tuner_keeps_pauses(const struct tuner *tuner,
                        const struct candidate *candidate,
                        const struct bench_case *bench);
bool tuner_fits(const struct tuner *tuner, const struct candidate *candidate);

#endif
