/* gcbench(1), made from the tables of commands, options and workloads. */
#ifndef GCBENCH_CLI_MAN_PAGE_H
#define GCBENCH_CLI_MAN_PAGE_H

#include <stdio.h>

#include "harness/cli/command.h"

void man_page_write(FILE *out, const struct command *const *commands);

#endif
