/* --help, made from the tables of commands and options. */
#ifndef GCBENCH_CLI_HELP_H
#define GCBENCH_CLI_HELP_H

#include <stdio.h>

#include "harness/cli/command.h"
#include "harness/workload/workload.h"

/* Sentences that the man page shares with --help and list. */
extern const char help_common_keys[], help_own_keys[], help_exit_statuses[];

void help_print(FILE *out, const struct command *command,
                const struct command *const *commands);

/* Calls `entry` with the term and the description of each parameter. */
void help_params(FILE *out, const struct param *params, const char *dashes,
                 void (*entry)(FILE *, const char *, const char *));

/* "--name=VALUE" */
struct brief help_flag(const struct option_row *row);

/* A row's help, with the choices that only a list knows. The caller frees it.
 */
char *help_text(const struct option_row *row);

/* A term, and its description in a column beside it. */
void help_entry(FILE *out, const char *term, const char *description);

#endif
