/* Sees to it that the end of a process loses no figure: neither a peak that the
 * driver has yet to read, nor the CPU time of a child that nobody waits for. */
#ifndef GCBENCH_WITNESS_EXIT_HOOKS_H
#define GCBENCH_WITNESS_EXIT_HOOKS_H

#include "harness/base/common.h"

void exit_hooks_install(void);

/* Before this process starts another. */
void exit_hooks_note_child(void);

#endif
