/* Where sample mode puts the time of each allocation and release: one record
 * for each running thread, so that timing takes no lock. */
#ifndef GCBENCH_BASE_LATENCY_H
#define GCBENCH_BASE_LATENCY_H

#include "harness/base/histogram.h"
#include "harness/base/stretches.h"

struct latency {
    struct histogram allocations;
    int64_t releases, release_total_ns, release_max_ns;
};

/* Valid between latency_thread_start and latency_thread_stop. */
extern _Thread_local struct latency *latency_of_thread;
extern _Thread_local struct stretches *stretches_of_thread;

static inline void latency_add_allocation(int64_t ns)
{
    histogram_add(&latency_of_thread->allocations, ns);
    stretches_add(stretches_of_thread, ns);
}

static inline void latency_add_release(int64_t ns)
{
    struct latency *latency = latency_of_thread;
    latency->releases++;
    latency->release_total_ns += ns;
    latency->release_max_ns = GREATER(latency->release_max_ns, ns);
    stretches_add(stretches_of_thread, ns);
}

void latency_thread_start(void);
void latency_thread_stop(void);

/* Empties every thread's histogram into `sum`, or discards them if `sum` is
 * NULL. No thread may be allocating meanwhile. */
void latency_drain(struct latency *sum);

/* The slowest calls so far, of whichever thread; NULL if none has run. It
 * spoils the threads' own, and no thread may be allocating meanwhile. */
const struct stretches *latency_merge_stretches(void);

#endif
