/* The plain schedule: rounds of every case, until there are enough. */
#ifndef GCBENCH_RUN_SCHEDULE_H
#define GCBENCH_RUN_SCHEDULE_H

#include "harness/run/session.h"

struct schedule {
    int64_t rounds;      /* The least, if there is a precision to reach. */
    double precision;    /* Error over score; 0 for none. */
    int64_t max_time_ns; /* 0 for none. The first round always runs. */
    bool fail_fast;
};

/* Sets the result's `complete` and `stopping`. */
void schedule_run(struct session *session, const struct schedule *schedule);

#endif
