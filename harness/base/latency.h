/* Where sample mode puts the time of each allocation and release: one record
 * for each running thread, so that timing takes no lock. */
#ifndef GCBENCH_BASE_LATENCY_H
#define GCBENCH_BASE_LATENCY_H

#include "harness/base/histogram.h"

struct latency {
    struct histogram allocations;
    int64_t releases, release_total_ns, release_max_ns;
};

static inline void latency_add_release(struct latency *latency, int64_t ns)
{
    latency->releases++;
    latency->release_total_ns += ns;
    latency->release_max_ns = GREATER(latency->release_max_ns, ns);
}

/* Valid between latency_thread_start and latency_thread_stop. */
extern _Thread_local struct latency *latency_of_thread;

void latency_thread_start(void);
void latency_thread_stop(void);

/* Empties every thread's histogram into `sum`, or discards them if `sum` is
 * NULL. No thread may be allocating meanwhile. */
void latency_drain(struct latency *sum);

#endif
