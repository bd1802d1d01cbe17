/* What a run met: its machine, the heat of it, and the load of other work. */
#ifndef GCBENCH_RUN_CONDITIONS_H
#define GCBENCH_RUN_CONDITIONS_H

#include "harness/model/result.h"
#include "harness/plan/settings.h"

/* While it is zeroed, nothing is recorded. */
struct conditions {
    bool watched;
    int64_t next_sensors_ns, sensor_interval_ns;
    int64_t busy_at_start_ns, own_cpu_at_start_ns;
    int64_t throttled_at_start_ns; /* By a CPU quota. */
};

/* Records the machine and the build, and warns of what will spoil the run. */
void conditions_start(struct conditions *conditions, struct result *result,
                      const struct run_settings *settings);

/* Call it while a fork runs, since an idle CPU slows down by itself. */
void conditions_sample(struct conditions *conditions, struct result *result,
                       int64_t elapsed_ns);

/* Once the result has its elapsed time. */
void conditions_finish(const struct conditions *conditions,
                       struct result *result);

#endif
