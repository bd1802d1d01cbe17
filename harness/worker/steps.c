#include "harness/worker/steps.h"

#include "allocators/heap.h"
#include "harness/base/clock.h"

static void on_leader(struct member *member, void (*step)(struct mutator *))
{
    if (step && member->mutator.rank == 0)
        step(&member->mutator);
}

static void setup(struct member *member)
{
    on_leader(member, member->teams->workload->setup);
}

static void reset(struct member *member)
{
    on_leader(member, member->teams->workload->reset);
    heap_forget_stack();
}

static void teardown(struct member *member)
{
    on_leader(member, member->teams->workload->teardown);
}

static void iterate(struct member *member)
{
    member->phases.next = 0;
    member->start_ns = clock_now_ns();
    if (member->pacer)
        pacer_run(member->pacer, member->teams->workload, &member->mutator,
                  member->teams->is_warming_up);
    else
        member->teams->workload->iterate(&member->mutator);
    member->end_ns = clock_now_ns();
}

static void verify(struct member *member)
{
    member->checksum = 0;
    if (member->mutator.rank != 0)
        return;
    const char *damaged =
        member->teams->workload->verify(&member->mutator, &member->checksum);
    if (damaged)
        record_fail("invalid", "verification failed: %s was damaged", damaged);
}

static bool can_purge;

static void purge(struct member *member)
{
    static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;
    heap_forget_stack();
    HEAP_BLOCKING(member->mutator.heap, pthread_mutex_lock(&turn));
    can_purge = heap_purge(member->mutator.heap);
    pthread_mutex_unlock(&turn);
}

void step_setup(struct teams *teams)
{
    teams_run(teams, setup);
}

void step_reset(struct teams *teams)
{
    teams_run(teams, reset);
}

int64_t step_iterate(struct teams *teams, bool is_warmup)
{
    teams->is_warming_up = is_warmup;
    teams_run(teams, iterate);
    int64_t first_ns = INT64_MAX, last_ns = 0;
    for (size_t i = 0; i < teams->member_count; i++) {
        first_ns = LESSER(first_ns, teams->members[i].start_ns);
        last_ns = GREATER(last_ns, teams->members[i].end_ns);
    }
    return last_ns - first_ns;
}

uint64_t step_verify(struct teams *teams)
{
    /* A crash between these two records means a damaged pointer. */
    record_add("verifying");
    record_flush();
    teams_run(teams, verify);
    record_add("verified");
    record_flush();

    uint64_t checksum = 0;
    for (size_t i = 0; i < teams->member_count; i++)
        checksum = hash_add(checksum, teams->members[i].checksum);
    return checksum;
}

bool step_purge(struct teams *teams)
{
    teams_run(teams, purge);
    return can_purge;
}

void step_teardown(struct teams *teams)
{
    teams_run(teams, teardown);
}
