/* Reads a line of -Xlog:gc,gc+phases that starts with its time in nanoseconds.
 */
#ifndef GCBENCH_ALLOCATORS_JVM_LOG_H
#define GCBENCH_ALLOCATORS_JVM_LOG_H

#include "allocators/runtime.h"

void jvm_read_log(const char *line, struct log_entry *entry);

#endif
