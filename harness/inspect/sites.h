/* Finds the functions whose live bytes grew over a soak. */
#ifndef GCBENCH_INSPECT_SITES_H
#define GCBENCH_INSPECT_SITES_H

#include "harness/inspect/stacks.h"

/* Sets the fork's `sites`, `more_sites` and `rounding`. */
void sites_find(struct fork *fork, const struct stacks *stacks);

#endif
