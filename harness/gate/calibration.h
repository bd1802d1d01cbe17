/* Runs the baseline against itself, to learn what a gate would cost. */
#ifndef GCBENCH_GATE_CALIBRATION_H
#define GCBENCH_GATE_CALIBRATION_H

#include "harness/gate/pairs.h"

/* Runs `rounds` pairs of each, and adds the noise and what thresholds cost. */
void calibration_run(struct session *session,
                     const struct gate_request *request, int64_t rounds);

#endif
