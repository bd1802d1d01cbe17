/* --target: the host's half of a run on a board. The board runs the same
 * command with --board-link, and the host reports what it sends back. */
#ifndef GCBENCH_CLI_REMOTE_H
#define GCBENCH_CLI_REMOTE_H

#include "harness/cli/options.h"

/* Returns the exit status. */
int remote_run(struct options *options, struct error *err);

#endif
