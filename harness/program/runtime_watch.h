/* Reads the log of every process of a runtime that a user's program starts.
 * From it come the program's collections and pauses, the proof of its collector
 * and heap, and whether it ran out of memory. The log is a pipe of the
 * driver's. */
#ifndef GCBENCH_PROGRAM_RUNTIME_WATCH_H
#define GCBENCH_PROGRAM_RUNTIME_WATCH_H

#include "harness/process/intake.h"
#include "harness/resolve/spec.h"

struct runtime_watch;

/* `spec` must outlive it. */
struct runtime_watch *runtime_watch_open(const struct spec *spec);

/* By which the program opens the log. */
const char *runtime_watch_path(const struct runtime_watch *watch);

/* Takes what has been logged so far. */
void runtime_watch_read(struct runtime_watch *watch, struct intake *intake);

/* Takes some of the program's standard error. */
void runtime_watch_hear(struct runtime_watch *watch, struct intake *intake,
                        const char *text);

/* Once the fork has ended. It frees `watch`. */
void runtime_watch_finish(struct runtime_watch *watch, struct intake *intake);

#endif
