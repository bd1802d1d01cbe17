/* Reads the command line. */
#ifndef GCBENCH_CLI_OPTIONS_H
#define GCBENCH_CLI_OPTIONS_H

#include "harness/cli/option_list.h"

/* `argv[0]` is skipped. The caller releases `options` even after a failure. */
bool options_parse(struct options *options, const char *command,
                   unsigned option_set, int argc, char **argv,
                   struct error *err);
/* Notes in `result` how to repeat the command. */
void options_record(const struct options *options, struct result *result);
void options_release(struct options *options);

#endif
