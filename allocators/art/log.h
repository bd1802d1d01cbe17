/* Reads a line that ART logs to standard error. */
#ifndef GCBENCH_ALLOCATORS_ART_LOG_H
#define GCBENCH_ALLOCATORS_ART_LOG_H

#include "allocators/runtime.h"

void art_read_log(const char *line, struct log_entry *entry);

#endif
