/* Reads a suite: a file of programs, each a benchmark. docs/programs.md gives
 * its form. */
#ifndef GCBENCH_CLI_SUITE_SUITE_H
#define GCBENCH_CLI_SUITE_SUITE_H

#include "harness/cli/option_values.h"

/* Adds the programs of --suite to `options->plan`, and their scores to
 * `options->scores`. Every line is checked, and an error has its number. */
bool suite_read(struct options *options, struct error *err);

#endif
