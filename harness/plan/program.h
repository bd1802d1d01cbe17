/* A user's program, with all that is run around it. */
#ifndef GCBENCH_PLAN_PROGRAM_H
#define GCBENCH_PLAN_PROGRAM_H

#include <jansson.h>

#include "harness/base/text.h"

#define SUITE_FOLDER_MARK "@SUITE@"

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
    char *name;   /* If it is a benchmark of a suite; else NULL. */
    char *folder; /* Of that suite, which SUITE_FOLDER_MARK stands for. */
    int64_t warmup, iterations;      /* UNKNOWN: as for all. */
    size_t first_score, score_count; /* Those of the result that it prints. */
    size_t benchmark;                /* Its index in the plan. */
    char *path, *input;              /* The second is NULL for none. */
    struct program_steps steps;
    bool ignores_failure, checks_output, is_on_musl;
    bool
        is_shell; /* It only starts others, which cannot be tried beforehand. */
    bool sets_preload; /* A script of its does, so its usual malloc is unknown.
                        */
    bool runs_as_is; /* No allocator was named, so none is preloaded or proved.
                      */

    /* Once it is known to be linked to another malloc than the C library's:
     * that one's file, and what to preload for the system's. */
    char *linked_malloc, *libc_preload;

    char
        *collector; /* The backend of one that it is known to bring; or NULL. */
};

/* A copy of `text` with the suite's folder in place of its mark, quoted if
 * `text` is a line for the shell. NULL stays NULL. */
char *program_locate(const char *folder, const char *text, bool is_for_shell);

/* Of the files that it is known to read, as a case's `inputs`. */
json_t *program_digest_inputs(const struct program *program);

void program_release(struct program *program);

#endif
