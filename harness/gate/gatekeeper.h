/* Runs a gate on real forks. The session holds two cases for each benchmark:
 * the baseline, and then the candidate. */
#ifndef GCBENCH_GATE_GATEKEEPER_H
#define GCBENCH_GATE_GATEKEEPER_H

#include "harness/run/session.h"
#include "harness/stats/gate.h"

struct gate_request {
    struct gate_rules
        rules;         /* Its counts of benchmarks and metrics are filled in. */
    unsigned criteria; /* Bits of enum criterion. */
    int64_t max_time_ns;
    const struct result *history; /* May be NULL. */
};

/* Adds the comparisons and the verdict. */
void gatekeeper_judge(struct session *session,
                      const struct gate_request *request);

/* Runs `rounds` pairs of each, and adds the noise and what thresholds cost. */
void gatekeeper_calibrate(struct session *session,
                          const struct gate_request *request, int64_t rounds);

#endif
