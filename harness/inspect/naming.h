/* Names the function that is to blame for each stack. */
#ifndef GCBENCH_INSPECT_NAMING_H
#define GCBENCH_INSPECT_NAMING_H

#include "harness/model/fork.h"

/* `stacks` are as in struct stacks. Sets the function, location and callers of
 * as many `sites`, which the caller must release. */
void naming_name_all(const char *const *stacks, size_t count,
                     struct site *sites);

#endif
