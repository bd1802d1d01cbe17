/* What a session keeps of a case, beside what its result does. */
#ifndef GCBENCH_RUN_SESSION_CASE_H
#define GCBENCH_RUN_SESSION_CASE_H

#include "harness/run/contenders.h"
#include "harness/run/worst_call.h"

struct session_case {
    const struct benchmark *benchmark;
    const struct contender *contender;
    int64_t timeout_ns; /* For each fork; 0 for the default. It starts as the
                           settings' own. */

    int64_t
        cut_off_after_ns; /* If its last fork was, and may yet be run again. */
    bool was_slowed;      /* Its program was; see deadline.h. */
    struct call_bounds *call_bounds; /* In sample mode; or NULL. */

    /* Of its turns; see interleave.c. */
    const char *unfit_for_turns; /* Why, once that is known. */
    bool is_watched_quickly, has_own_tmpdir;
    int64_t expected_ns; /* What all its turns took in its last run in turns. */
    int odd_runs;        /* In which it did other work than a whole fork. */
    int64_t looks, looks_awake; /* As in an intake, over its whole forks. */
    size_t forks_needed;        /* Before it may take turns again. */
};

#endif
