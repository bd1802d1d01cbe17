/* Runs a gate to its verdict. */
#ifndef GCBENCH_GATE_VERDICT_H
#define GCBENCH_GATE_VERDICT_H

#include "harness/gate/pairs.h"

/* Adds the comparisons and the verdict. */
void verdict_run(struct session *session, const struct gate_request *request);

#endif
