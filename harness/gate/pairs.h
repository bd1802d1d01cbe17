/*
 * Runs a gate's pairs, whole or interleaved. The session holds two cases for
 * each benchmark: the baseline, and then the candidate.
 */
#ifndef GCBENCH_GATE_PAIRS_H
#define GCBENCH_GATE_PAIRS_H

#include "harness/analysis/criteria.h"
#include "harness/run/interleave.h"
#include "harness/stats/calibrate.h"

struct gate_request {
    /* Its counts, and whether it may slice, are filled in. */
    struct gate_rules rules;
    unsigned criteria; /* One bit for each criterion's index. */
    int64_t max_time_ns;
    const struct result *history; /* May be NULL. */
    struct interleave_choice interleaving;
};

struct keeper {
    struct session *session;
    struct gate_rules rules;
    int64_t max_time_ns;
    struct interleave_rules slices;
    struct criterion
        criteria[CRITERION_COUNT + MAX_SCORES]; /* Of each metric. */
    struct pair_log *observed;                  /* For each benchmark. */
};

void keeper_init(struct keeper *keeper, struct session *session,
                 const struct gate_request *request);
void keeper_release(struct keeper *keeper);

bool keeper_may_go_on(const struct keeper *keeper);

/* The candidate is the case after it. */
const struct bench_case *keeper_baseline(const struct keeper *keeper,
                                         size_t benchmark);

/* Both sides always run, in an order that a coin decides. Returns the pair's
 * log ratios, or NULL if a side did not finish. */
const double *keeper_run_whole(struct keeper *keeper, size_t benchmark);

/* Whether slices suit the two sides, by their whole forks so far. */
bool keeper_can_slice(const struct keeper *keeper, size_t benchmark);

/* Returns the log ratio of time, or NaN if a side did not finish. */
double keeper_run_sliced(struct keeper *keeper, size_t benchmark);

/* Whether its interleaved pairs so far must be forgotten. */
bool keeper_slices_bend(struct keeper *keeper, size_t benchmark);

#endif
