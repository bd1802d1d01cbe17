/* Chooses a size for a command line that gives none. */
#ifndef GCBENCH_RUN_FIT_H
#define GCBENCH_RUN_FIT_H

#include "harness/plan/request.h"
#include "harness/plan/settings.h"

/* Leaves the default workload's first preset if that suits the memory and, on a
 * board, the speed. Otherwise it sets a smaller size in `request`, and returns
 * a warning that says so, which the caller frees. */
char *fit_default_size(struct plan_request *request,
                       const struct run_settings *settings);

/* The same for a workload that has a pace, if `request` gives it no rate. */
char *fit_default_rate(struct plan_request *request,
                       const struct run_settings *settings);

#endif
