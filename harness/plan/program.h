/* A user's program, with all that is run around it. */
#ifndef GCBENCH_PLAN_PROGRAM_H
#define GCBENCH_PLAN_PROGRAM_H

#include "harness/base/text.h"

/* Lines for the shell, around a run of the user's program. Each may be NULL. */
struct program_steps {
    const char *prepare, *conclude;
    const char *load, *ready; /* With a load, the program is a server. */
};

struct program {
    struct words command;
    char *path, *input; /* The second is NULL for none. */
    struct program_steps steps;
    bool ignores_failure, is_on_musl;

    /* For the system's malloc, once the program is known to be linked to
     * another. */
    char *libc_preload;
};

#endif
