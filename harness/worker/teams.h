/* The threads that run a workload, as members of teams. The first is the main
 * thread, and if one is enough, no other is started, since libc and bdwgc slow
 * down once a second thread exists. */
#ifndef GCBENCH_WORKER_TEAMS_H
#define GCBENCH_WORKER_TEAMS_H

#include <pthread.h>

#include "harness/worker/pacer.h"
#include "harness/worker/phases.h"
#include "harness/worker/request.h"

struct teams;

struct member {
    _Alignas(128) struct mutator mutator; /* First: phases cast it back. */
    struct teams *teams;
    pthread_t thread;
    struct ledger ledger;     /* Used by the team's rank 0. */
    int64_t start_ns, end_ns; /* Of its last pass. */
    uint64_t checksum;
    struct phase_log phases;
    struct pacer *pacer; /* NULL unless the workload has a pace. */
};

typedef void teams_task(struct member *member);

struct teams {
    const struct workload *workload;
    struct member *members;
    size_t member_count;
    pthread_barrier_t barrier;
    teams_task *task;
    bool is_warming_up;
};

size_t teams_thread_count(const struct request *request);
void teams_start(struct teams *teams, const struct request *request);

/* Starts `task` on every member at a barrier, and waits for them all. */
void teams_run(struct teams *teams, teams_task *task);
void teams_stop(struct teams *teams);

/* The ledgers of all teams, added up. */
struct ledger teams_ledger(const struct teams *teams);

#endif
