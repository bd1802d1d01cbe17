/* Sees to it that the end of a process loses no figure: neither a peak that the
 * driver has yet to read, nor the CPU time of a child that nobody waits for. */
#ifndef GCBENCH_WITNESS_ENDINGS_H
#define GCBENCH_WITNESS_ENDINGS_H

#include "harness/base/common.h"

void endings_watch(void);

/* Before this process starts another. */
void endings_note_child(void);

#endif
