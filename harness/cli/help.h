/* --help, made from the tables of commands and options. */
#ifndef GCBENCH_CLI_HELP_H
#define GCBENCH_CLI_HELP_H

#include <stdio.h>

#include "harness/cli/command.h"

void help_print(FILE *out, const struct command *command);

/* "--name=VALUE" */
struct brief help_flag(const struct option_row *row);

/* A row's help, with the choices that only a list knows. The caller frees it.
 */
char *help_text(const struct option_row *row);

/* A term, and its description in a column beside it. */
void help_entry(FILE *out, const char *term, const char *description);

#endif
