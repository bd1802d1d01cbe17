/* The exit status that a result calls for. */
#ifndef GCBENCH_CLI_EXIT_STATUS_H
#define GCBENCH_CLI_EXIT_STATUS_H

#include "harness/cli/command.h"

int exit_status_of(const struct result *result);

#endif
