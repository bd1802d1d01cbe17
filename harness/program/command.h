/* The user's own command, measured in place of a workload. */
#ifndef GCBENCH_PROGRAM_COMMAND_H
#define GCBENCH_PROGRAM_COMMAND_H

#include "harness/resolve/launch.h"

/* Stands for it in a benchmark; it has no code. */
extern const struct workload workload_command;

/* Refuses a program that is missing, static or setuid, and an input that
 * cannot be read again for every fork. `input` may be NULL. */
bool command_check(const struct words *command, const char *input,
                   struct error *err);

/* Refuses what a SPEC cannot do to a program that is not ours. */
bool command_check_spec(const struct allocator *allocator, struct error *err);

/* With no `benchmark`, the program only says which library serves it, and ends.
 */
void command_launch(struct launch *launch, const struct allocator *allocator,
                    const struct run_settings *settings,
                    const struct benchmark *benchmark);

#endif
