/* The resident memory of other processes, as /proc has it now. */
#ifndef GCBENCH_PROCESS_RESIDENT_H
#define GCBENCH_PROCESS_RESIDENT_H

#include <sys/types.h>

#include "harness/base/common.h"

/* 0 for a process that is gone. */
int64_t resident_bytes(pid_t pid);

/* The sum over all that descend from `pid`, without `pid` itself. A page that
 * several of them share counts once for each. */
int64_t resident_bytes_below(pid_t pid);

#endif
