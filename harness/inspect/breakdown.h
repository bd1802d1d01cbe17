/* Where a program's memory was at its peak and as it typically stood, and which
 * functions are behind that. */
#ifndef GCBENCH_INSPECT_BREAKDOWN_H
#define GCBENCH_INSPECT_BREAKDOWN_H

#include "harness/inspect/stacks.h"

/* From the fork's vitals. A server's typical reading is the one after its load
 * has settled. NULL if no reading has parts. */
struct breakdown *breakdown_of(const struct fork *fork,
                               const struct stacks *stacks, bool is_server);

#endif
