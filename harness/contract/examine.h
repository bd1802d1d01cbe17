/* Runs the checker's checks on one malloc, each in a process of its own. */
#ifndef GCBENCH_CONTRACT_EXAMINE_H
#define GCBENCH_CONTRACT_EXAMINE_H

#include "harness/run/session.h"

/* Fills in the case's `checks`. Its status is then ok, whatever they found,
 * unless they could not be run. */
void examine_malloc(struct session *session, size_t index);

#endif
