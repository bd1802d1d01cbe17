/* Makes requests arrive by the clock, and times each from when it was due. So
 * whatever holds up one request also counts against all that queue behind it.
 */
#ifndef GCBENCH_WORKER_PACER_H
#define GCBENCH_WORKER_PACER_H

#include "harness/base/histogram.h"
#include "harness/workload/workload.h"

/* One thread's, and outside the heap under test. */
struct pacer {
    struct histogram requests;
    int64_t spun_ns; /* CPU time spent only on waiting for the next request. */
};

/* Runs one pass, and adds it to `pacer`. A warm-up goes faster. In any other
 * pass, a thread that cannot keep up ends the fork as "overloaded". */
void pacer_run(struct pacer *pacer, const struct workload *workload,
               struct mutator *mutator, bool is_warmup);

#endif
