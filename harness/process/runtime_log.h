/* Takes a runtime's pauses, stalls and collections from what it prints. Its
 * worker marks each pass in the same stream, with lines of
 *
 *     gcbench: warm-up|pass|end ITERATION CLOCK_NS */
#ifndef GCBENCH_PROCESS_RUNTIME_LOG_H
#define GCBENCH_PROCESS_RUNTIME_LOG_H

#include "allocators/traits.h"
#include "harness/process/intake.h"

struct runtime_log;

struct runtime_log *runtime_log_new(const struct runtime_support *runtime,
                                    bool logs_stalls);

/* `text` need not be whole lines. */
void runtime_log_take(struct runtime_log *log, struct intake *intake,
                      const char *text);

/* Once the process has ended: completes the fork's iterations, and frees `log`.
 */
void runtime_log_finish(struct runtime_log *log, struct intake *intake);

#endif
