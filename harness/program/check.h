/* Refuses a user's program that could not be measured. */
#ifndef GCBENCH_PROGRAM_CHECK_H
#define GCBENCH_PROGRAM_CHECK_H

#include "harness/base/error.h"
#include "harness/plan/program.h"

/* Finds the program's file. Refuses one that is missing, static or setuid, and
 * an input that cannot be read again for every fork. */
bool program_check(struct program *program, struct error *err);

/* The file that execvp would run, or NULL. The caller frees it. */
char *program_find(const char *name);

#endif
