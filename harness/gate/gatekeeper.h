/* Runs a gate to its verdict. */
#ifndef GCBENCH_GATE_GATEKEEPER_H
#define GCBENCH_GATE_GATEKEEPER_H

#include "harness/gate/pairs.h"

/* Adds the comparisons and the verdict. */
void gatekeeper_judge(struct session *session,
                      const struct gate_request *request);

#endif
