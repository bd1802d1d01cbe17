#include "harness/worker/teams.h"

#include "allocators/heap.h"
#include "harness/base/pages.h"

/* Enough for any workload, and small enough for 1,024 threads in 32 bits. */
enum { STACK_BYTES = 1 << 20 };

static struct phase *begin_phase(struct mutator *self, const char *name)
{
    return phase_log_begin(&((struct member *)self)->phases, self->ledger,
                           name);
}

static void end_phase(struct mutator *self)
{
    phase_log_end(&((struct member *)self)->phases, self->ledger);
}

static void meet(const struct member *member)
{
    struct teams *teams = member->teams;
    if (teams->member_count > 1)
        HEAP_BLOCKING(member->mutator.heap,
                      pthread_barrier_wait(&teams->barrier));
}

static void *serve(void *argument)
{
    struct member *member = argument;
    struct teams *teams = member->teams;
    member->mutator.heap = heap_attach();
    meet(member);
    for (meet(member); teams->task; meet(member)) {
        teams->task(member);
        meet(member);
    }
    heap_detach(member->mutator.heap);
    return NULL;
}

static void start_threads(struct teams *teams)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    pthread_barrier_init(&teams->barrier, NULL, (unsigned)teams->member_count);
    for (size_t i = 1; i < teams->member_count; i++) {
        struct member *member = &teams->members[i];
        int failure =
            pthread_create(&member->thread, &attributes, serve, member);
        if (failure)
            record_fail("oom", "cannot start thread %zu: %s", i + 1,
                        strerror(failure));
    }
    pthread_attr_destroy(&attributes);
    meet(teams->members);
}

size_t teams_thread_count(const struct request *request)
{
    return (size_t)request->teams *
           workload_team_threads(request->workload, &request->config);
}

void teams_start(struct teams *teams, const struct request *request)
{
    const struct workload *workload = request->workload;
    unsigned team_threads = workload_team_threads(workload, &request->config);
    *teams = (struct teams){.workload = workload,
                            .member_count = teams_thread_count(request)};
    teams->members = pages_map(teams->member_count * sizeof *teams->members);
    /* Apart by a cache line or two, so that teams do not slow each other. */
    size_t stride_bytes = (workload->state_bytes + 127) / 128 * 128;
    char *states = heap_root_new((size_t)request->teams * stride_bytes);
    for (size_t i = 0; i < teams->member_count; i++) {
        struct member *member = &teams->members[i];
        size_t team = i / team_threads;
        member->teams = teams;
        if (workload->pace)
            member->pacer = pages_map_resident(sizeof *member->pacer);
        member->phases.alone = teams->member_count == 1;
        member->phases.owns_ledger = team_threads == 1;
        member->mutator = (struct mutator){
            .config = &request->config,
            .state = states + team * stride_bytes,
            .ledger = &teams->members[team * team_threads].ledger,
            .trace = request->trace,
            .seed = hash_add(random_scramble(request->seed), team),
            .rank = (unsigned)(i % team_threads),
            .phase_begin = begin_phase,
            .phase_end = end_phase,
        };
    }
    teams->members[0].mutator.heap = heap_attach();
    if (teams->member_count > 1)
        start_threads(teams);
}

void teams_run(struct teams *teams, teams_task *task)
{
    teams->task = task;
    meet(teams->members);
    task(&teams->members[0]);
    meet(teams->members);
}

void teams_stop(struct teams *teams)
{
    teams->task = NULL;
    meet(teams->members);
    for (size_t i = 1; i < teams->member_count; i++)
        HEAP_BLOCKING(teams->members->mutator.heap,
                      pthread_join(teams->members[i].thread, NULL));
}

struct ledger teams_ledger(const struct teams *teams)
{
    struct ledger sum = {0};
    for (size_t i = 0; i < teams->member_count; i++) {
        const struct ledger *part = &teams->members[i].ledger;
        sum.ops += part->ops;
        sum.allocated_bytes += part->allocated_bytes;
        sum.live_bytes += part->live_bytes;
        sum.peak_live_bytes += part->peak_live_bytes;
        sum.resizes += part->resizes;
        sum.moves += part->moves;
        sum.moved_bytes += part->moved_bytes;
        sum.placed_blocks += part->placed_blocks;
        for (size_t placing = 0; placing < LEDGER_PLACINGS; placing++)
            sum.shared_blocks[placing] += part->shared_blocks[placing];
        for (size_t holder = 0; holder < LEDGER_MAX_HOLDERS; holder++)
            sum.held_bytes[holder] += part->held_bytes[holder];
    }
    return sum;
}
