/*
 * What the driver asks of the launcher:
 *
 *     launcher KEY=VALUE... -- COMMAND [ARG...]
 */
#ifndef GCBENCH_LAUNCHER_JOB_H
#define GCBENCH_LAUNCHER_JOB_H

#include <stdio.h>
#include <sys/types.h>

#include "harness/base/record.h"

struct job {
    long warmup, iterations, ready_limit_ms;
    bool runs_until_told;   /* By SIGUSR1, as in a soak. */
    bool repeats_load;      /* Until then. */
    bool measures_settling; /* The driver goes on reading while a server's RSS
                               settles. */
    bool shows_output, ignores_failure;
    enum watch_level watch;
    bool has_own_tmpdir;    /* $TMPDIR is its folder. */
    bool names_places;      /* Its own words do, and so its output may. */
    FILE *checked_output;   /* NULL unless output is checked. */
    unsigned port;          /* For @PORT@; or 0. */
    const char *folder;     /* For @DIR@; or NULL. */
    long settling_limit_ms; /* For a server's kept RSS; 0 not to read that. */
    const char *prepare, *conclude, *ready, *load; /* For a shell; or NULL. */
    char **words; /* All of them, for job_next. */
    char **command;

    pid_t group; /* That the driver stops, continues and kills. */
    const char *mailbox_path;
};

void job_parse(struct job *job, char **argv);

/* The next value of a key that may be repeated, or NULL. `*at` starts as 0. */
char *job_next(const struct job *job, const char *key, size_t *at);

/* Whether a program that ended with this wait status has done its work. */
bool job_accepts(const struct job *job, int status);

/* For a child that is about to exec: undoes the launcher's blocking of signals.
 */
void job_unblock_signals(void);

#endif
