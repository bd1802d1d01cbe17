/*
 * Tells when a process starts a program that the allocator will not be
 * preloaded into, or that cannot reach gcbench because it is another user's.
 */
#ifndef GCBENCH_WITNESS_EXEC_HOOKS_H
#define GCBENCH_WITNESS_EXEC_HOOKS_H

#include "harness/base/common.h"

/* `witness` is this library's path, as LD_PRELOAD has it. */
void exec_hooks_install(const char *witness);

#endif
