/* From the options that name a user's programs to those programs. */
#ifndef GCBENCH_CLI_PROGRAMS_H
#define GCBENCH_CLI_PROGRAMS_H

#include "harness/cli/option_values.h"

/* Fills in the programs of `options->plan`, and refuses any that could not be
 * measured. */
bool programs_read(struct options *options, struct error *err);

#endif
