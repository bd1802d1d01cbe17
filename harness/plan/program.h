/* A user's program, with all that is run around it. */
#ifndef GCBENCH_PLAN_PROGRAM_H
#define GCBENCH_PLAN_PROGRAM_H

#include <jansson.h>

#include "harness/base/text.h"

/* Lines for the shell, around a run of the user's program. Each may be NULL. */
struct program_steps {
    const char *prepare, *conclude;
    const char *load, *ready; /* With a load, the program is a server. */
};

struct program {
    struct words command;
    char *text;  /* That, as reports show it. */
    char *label; /* If it is one of several that are compared; else NULL. */
    json_t *inputs;
    size_t benchmark;   /* Its index in the plan. */
    char *path, *input; /* The second is NULL for none. */
    struct program_steps steps;
    bool ignores_failure, is_on_musl;
    bool runs_as_is; /* No allocator was named, so none is preloaded or proved.
                      */

    /* Once it is known to be linked to another malloc than the C library's:
     * that one's file, and what to preload for the system's. */
    char *linked_malloc, *libc_preload;
};

/* Of the files that it is known to read, as a case's `inputs`. */
json_t *program_digest_inputs(const struct program *program);

void program_release(struct program *program);

#endif
