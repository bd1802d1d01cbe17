/* Completion for bash, made from the tables of commands and options. It needs
 * nothing but bash, and never runs gcbench. */
#ifndef GCBENCH_CLI_COMPLETION_H
#define GCBENCH_CLI_COMPLETION_H

#include <stdio.h>

#include "harness/cli/command.h"

void completion_write(FILE *out, const struct command *const *commands);

#endif
