/* Clocks, in nanoseconds. */
#ifndef GCBENCH_BASE_CLOCK_H
#define GCBENCH_BASE_CLOCK_H

#include <time.h>

#include "harness/base/common.h"

static inline int64_t clock_read_ns(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (int64_t)now.tv_sec * SECOND_NS + now.tv_nsec;
}

/* Monotonic, and comparable between the driver and its workers. */
static inline int64_t clock_now_ns(void)
{
    return clock_read_ns(CLOCK_MONOTONIC);
}

static inline struct timespec clock_timespec(int64_t ns)
{
    return (struct timespec){.tv_sec = (time_t)(ns / SECOND_NS),
                             .tv_nsec = (long)(ns % SECOND_NS)};
}

#endif
