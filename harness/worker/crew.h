/* The mutator threads. The first is the main thread, and a crew of one starts
 * no other, since libc and bdwgc slow down once a second thread exists. */
#ifndef GCBENCH_WORKER_CREW_H
#define GCBENCH_WORKER_CREW_H

#include <pthread.h>

#include "harness/worker/phases.h"
#include "harness/worker/request.h"

struct crew;

struct member {
    _Alignas(128) struct mutator mutator; /* First: phases cast it back. */
    struct crew *crew;
    pthread_t thread;
    struct ledger ledger;     /* Used by the team's rank 0. */
    int64_t start_ns, end_ns; /* Of its last pass. */
    uint64_t checksum;
    struct phase_log phases;
};

typedef void crew_task(struct member *member);

struct crew {
    const struct workload *workload;
    struct member *members;
    size_t count;
    pthread_barrier_t barrier;
    crew_task *task;
};

size_t crew_size(const struct request *request);
void crew_start(struct crew *crew, const struct request *request);

/* Starts `task` on every member at a barrier, and waits for them all. */
void crew_run(struct crew *crew, crew_task *task);
void crew_stop(struct crew *crew);

/* The ledgers of all teams, added up. */
struct ledger crew_ledger(const struct crew *crew);

#endif
