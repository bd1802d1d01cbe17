/* What waits on gcbench's own standard input. A shell would give it to the
 * program, so a ranking must not go ahead without it. */
#ifndef GCBENCH_PROGRAM_INPUT_H
#define GCBENCH_PROGRAM_INPUT_H

#include "harness/base/error.h"

/* The path of a file that is there, and has not been read from; or NULL. The
 * caller frees it. */
char *input_redirected_file(void);

/* Whether data waits there that cannot be given to every fork. An idle pipe has
 * none. */
bool input_is_waiting(void);

/* Refuses such data if it is meant for gcbench alone. One that its parent
 * shares may be a script, and is a fault only if the program then reads its
 * input. */
bool input_check(struct error *err);

#endif
