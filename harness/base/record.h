/* How a measured process talks to the driver: lines of
 *
 *     KIND <tab> NAME=VALUE <tab> NAME=VALUE ...
 *
 * on a private pipe. Names are those of the result file. Nothing here
 * allocates. docs/architecture.md lists the kinds. */
#ifndef GCBENCH_BASE_RECORD_H
#define GCBENCH_BASE_RECORD_H

#include "harness/base/common.h"

/* Rises when a worker and a driver can no longer understand each other. */
#define RECORD_PROTOCOL 1

/* Descriptors that a measured process is given. */
enum { RECORD_FD = 3, RECORD_LIFELINE_FD, RECORD_TRACE_FD };

/* A program that calls malloc this often is surely using it. */
#define MOST_COUNTED_CALLS 32768

/* Writes up to this size reach a pipe whole, whoever else is writing. */
#define RECORD_MAX_BYTES 4096

/* How long --conclude may take once its fork has been cut short. */
#define RECORD_CLEANUP_NS MINUTE_NS

void record_open(int fd);

/* Buffers one record. Only one thread at a time may add or flush. */
PRINTF_LIKE(1) void record_add(const char *format, ...);
void record_flush(void);

/* Ends the process, from any thread. `status` is a fork status, or "refused"
 * for a request that cannot be honoured. */
PRINTF_LIKE(2)
_Noreturn void record_fail(const char *status, const char *format, ...);

/* How the launcher watches a run in turns; see launcher/sharing.h. A thorough
 * watch also holds up what is seldom shared, and too frequent to judge in every
 * run: opening a file to read it, and sending a message. */
enum watch_level { WATCH_NONE, WATCH_QUICK, WATCH_THOROUGH };

#endif
