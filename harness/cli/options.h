/* Reads the command line. */
#ifndef GCBENCH_CLI_OPTIONS_H
#define GCBENCH_CLI_OPTIONS_H

#include "harness/cli/option_list.h"

/* `argv[0]` is skipped. The caller releases `options` even after a failure. */
bool options_parse(struct options *options, const char *command,
                   unsigned option_set, int argc, char **argv,
                   struct error *err);
/* The command that repeats this one; the caller frees it. */
char *options_command_line(const struct options *options);
void options_release(struct options *options);

#endif
