/* What a session keeps of a case, beside what its result does. */
#ifndef GCBENCH_RUN_SESSION_CASE_H
#define GCBENCH_RUN_SESSION_CASE_H

#include "harness/run/contenders.h"

struct session_case {
    const struct benchmark *benchmark;
    const struct contender *contender;
    int64_t timeout_ns; /* For each fork; 0 for the default. It starts as the
                           settings' own. */

    int64_t
        cut_off_after_ns; /* If its last fork was, and may yet be run again. */
    bool failed_in_turns; /* But not alone. */
    bool was_watched;     /* For what it shares; see session_watch_sharing. */
};

#endif
