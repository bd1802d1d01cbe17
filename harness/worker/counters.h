/* Hardware counters for user space, over every thread of the process. */
#ifndef GCBENCH_WORKER_COUNTERS_H
#define GCBENCH_WORKER_COUNTERS_H

#include "harness/base/common.h"

enum { COUNTER_COUNT = 4 };

/* As in the result file. */
extern const char *const counter_names[COUNTER_COUNT];

/* Must come before any thread starts. Sends the reason if any is missing. */
void counters_open(void);

/* UNKNOWN for a counter that is not open, or had to share the hardware. */
int64_t counter_read(size_t counter);

#endif
