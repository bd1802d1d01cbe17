/*
 * Tells when a process starts a program that the allocator will not be
 * preloaded into, or that cannot reach gcbench because it is another user's.
 */
#ifndef GCBENCH_WITNESS_HEIRS_H
#define GCBENCH_WITNESS_HEIRS_H

#include "harness/base/common.h"

/* `witness` is this library's path, as LD_PRELOAD has it. */
void heirs_watch(const char *witness);

#endif
