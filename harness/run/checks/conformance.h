/* Puts a worker of the user's through small trials of the protocol. */
#ifndef GCBENCH_RUN_CHECKS_CONFORMANCE_H
#define GCBENCH_RUN_CHECKS_CONFORMANCE_H

#include "harness/plan/settings.h"

enum trial_outcome { TRIAL_PASSED, TRIAL_DECLINED, TRIAL_FAILED };

struct conformance {
    const struct words *command;
    struct run_settings *settings;

    /* `remark` may be NULL. */
    void (*on_trial)(const char *title, enum trial_outcome outcome,
                     const char *remark);
};

/* Whether every trial was passed or declined, and some workload ran. */
bool conformance_check(const struct conformance *request);

#endif
