/*
 * Sends records from inside a user's program. It may be called from any thread,
 * from inside malloc, and from a child of vfork.
 */
#ifndef GCBENCH_PRELOAD_TESTIMONY_H
#define GCBENCH_PRELOAD_TESTIMONY_H

#include "harness/base/common.h"

/* Notes where the pipe is, before the program can clear its environment. False
 * if there is none. */
bool testimony_open(void);

/* One record. errno is kept. */
PRINTF_LIKE(1) void testimony_give(const char *format, ...);

#endif
