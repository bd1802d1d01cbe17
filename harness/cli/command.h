/* The commands. Each is one file, and one line of the list in main.c. */
#ifndef GCBENCH_CLI_COMMAND_H
#define GCBENCH_CLI_COMMAND_H

#include "harness/base/exit_status.h"
#include "harness/cli/options.h"

#define DEFAULT_CONFIDENCE 0.999
#define DEFAULT_VERDICT_CONFIDENCE 0.95
#define DEFAULT_THRESHOLD 0.05

struct command {
    const char *name;
    unsigned option_set;  /* The groups of options that it takes. */
    const char *operands; /* For the usage line. */
    const char *summary;
    const char *example;

    /* Returns the exit status. If it leaves text in `err`, main prints it. */
    int (*run)(struct options *options, struct error *err);
};

#endif
