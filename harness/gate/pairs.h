/* A gate's pairs, as the result holds them. It has two cases for each
 * benchmark: the baseline, and then the candidate. */
#ifndef GCBENCH_GATE_PAIRS_H
#define GCBENCH_GATE_PAIRS_H

#include "harness/analysis/criteria.h"
#include "harness/run/rounds.h"
#include "harness/stats/calibrate.h"

#define GATE_USUAL_LIMIT_NS (10 * MINUTE_NS)

struct gate_request {
    struct gate_rules
        rules; /* Its counts, and whether it may take turns, are filled in. */
    struct criteria criteria;
    int64_t max_time_ns;
    const struct result *history; /* May be NULL. */
    struct interleave_choice interleaving;
};

struct pairs {
    struct session *session;
    const struct criteria *criteria;
    struct gate_rules rules;
    struct question question; /* The caller adds how to choose. */
};

struct pairs pairs_start(struct session *session,
                         const struct gate_request *request);

/* The candidate is the case after it. */
const struct bench_case *pairs_baseline(const struct pairs *pairs,
                                        size_t benchmark);

void pairs_choose(struct round *next, enum round_kind kind, size_t benchmark);

/* ln(candidate / baseline) for each criterion, in the whole pair of that index.
 */
void pairs_whole_logs(const struct pairs *pairs, size_t benchmark, size_t index,
                      double *logs);

/* Whether turns suit the two sides, by their whole forks so far. */
bool pairs_can_interleave(const struct pairs *pairs, size_t benchmark);

/* The runs in turns that still count, or NULL. */
const struct interleaving *pairs_turns(const struct pairs *pairs,
                                       size_t benchmark);

#endif
