/* Refuses a user's program that could not be measured. */
#ifndef GCBENCH_PROGRAM_CHECK_H
#define GCBENCH_PROGRAM_CHECK_H

#include "harness/base/error.h"
#include "harness/base/text.h"

/* Refuses a program that is missing, static or setuid, and an input that
 * cannot be read again for every fork. `input` may be NULL. */
bool program_check(const struct words *command, const char *input,
                   bool *is_on_musl, struct error *err);

/* The file that execvp would run, or NULL. The caller frees it. */
char *program_find(const char *name);

/* Whether a file's bytes include `text`. */
bool program_holds_text(const char *path, const char *text);

#endif
