/* Notes who maps memory: the allocator, a collector, or the program, for itself
 * or as a thread's stack. */
#ifndef GCBENCH_PRELOAD_MAP_HOOKS_H
#define GCBENCH_PRELOAD_MAP_HOOKS_H

#include "harness/base/common.h"

/* Looks the real functions up. Later that could wait for the loader's lock,
 * while the allocator holds its own. */
void map_hooks_bind(void);

/* Part of the name of a collector's library, in a tracker for one. */
extern const char *map_hooks_collector;

#endif
