/* Reads a line of -Xlog:gc,gc+phases that starts with its time in nanoseconds.
 */
#ifndef GCBENCH_ALLOCATORS_JVM_LOG_H
#define GCBENCH_ALLOCATORS_JVM_LOG_H

#include "allocators/runtime.h"

/* The line that the JVM is told to add to its log at an OutOfMemoryError. */
#define JVM_EXHAUSTION "exhausted"

void jvm_read_log(const char *line, struct log_entry *entry);

#endif
