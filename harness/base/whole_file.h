/*
 * Replaces a file so that it is always whole: the old one, or the new one.
 * Nothing is left beside it, even if the process is killed while it writes.
 */
#ifndef GCBENCH_BASE_WHOLE_FILE_H
#define GCBENCH_BASE_WHOLE_FILE_H

#include <signal.h>
#include <stdio.h>

#include "harness/base/error.h"

struct whole_file {
    FILE *out; /* For the caller to write to. */
    const char *path;
    char *temporary;
    bool is_named; /* `temporary` exists. */
    sigset_t signals_before;
};

/* `path` must not be a symbolic link. On failure, errno says why, here and
 * below. */
bool whole_file_begin(struct whole_file *file, const char *path);

/* One of these must follow. With `durable`, it also outlasts a loss of power.
 */
bool whole_file_commit(struct whole_file *file, bool durable);
void whole_file_abandon(struct whole_file *file);

/* Removes what a process that was killed in the instant before its rename, or
 * on a file system without nameless files, has left beside `path`. */
void whole_file_sweep(const char *path);

/* Where `name` leads, even if nothing is there yet. The caller frees it. */
char *whole_file_follow_links(const char *name);

/* Signals may be held from whole_file_begin on. A caller that writes for long,
 * and ends in good order on them, lets them in. */
void whole_file_allow_signals(const struct whole_file *file);

#endif
