/* What a soak reports between passes. Readings are dense at first, so that a
 * run ended early by its limit still has enough, and number a few hundred
 * however long it lasts. */
#ifndef GCBENCH_WORKER_VITALS_H
#define GCBENCH_WORKER_VITALS_H

#include "harness/worker/teams.h"

struct vitals_clock {
    int64_t start_ns, duration_ns;
    int64_t next_ns, next_thorough_ns, passes;
    int64_t last_ns, last_pass_ns, stopped_ns; /* To leave out Ctrl-Z. */
};

struct vitals_clock vitals_start(int64_t duration_ns);

/* After each pass. Returns whether the soak goes on. */
bool vitals_after_pass(struct vitals_clock *clock, struct teams *teams);

#endif
