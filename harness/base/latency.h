/* Where sample mode puts the time of each allocation: one histogram for each
 * running thread, so that timing takes no lock. */
#ifndef GCBENCH_BASE_LATENCY_H
#define GCBENCH_BASE_LATENCY_H

#include "harness/base/histogram.h"

/* Valid between latency_thread_start and latency_thread_stop. */
extern _Thread_local struct histogram *latency_of_thread;

void latency_thread_start(void);
void latency_thread_stop(void);

/* Empties every thread's histogram into `sum`, or discards them if `sum` is
 * NULL. No thread may be allocating meanwhile. */
void latency_drain(struct histogram *sum);

#endif
