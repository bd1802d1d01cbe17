#include "harness/worker/crew.h"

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

static void meet(struct crew *crew)
{
    if (crew->count > 1)
        pthread_barrier_wait(&crew->barrier);
}

static void *serve(void *argument)
{
    struct member *member = argument;
    struct crew *crew = member->crew;
    member->mutator.heap = heap_attach();
    meet(crew);
    for (meet(crew); crew->task; meet(crew)) {
        crew->task(member);
        meet(crew);
    }
    heap_detach(member->mutator.heap);
    return NULL;
}

static void start_threads(struct crew *crew)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    pthread_barrier_init(&crew->barrier, NULL, (unsigned)crew->count);
    for (size_t i = 1; i < crew->count; i++) {
        struct member *member = &crew->members[i];
        int failure =
            pthread_create(&member->thread, &attributes, serve, member);
        if (failure)
            record_fail("oom", "cannot start thread %zu: %s", i + 1,
                        strerror(failure));
    }
    pthread_attr_destroy(&attributes);
    meet(crew);
}

size_t crew_size(const struct request *request)
{
    return (size_t)request->teams *
           workload_team_threads(request->workload, &request->config);
}

void crew_start(struct crew *crew, const struct request *request)
{
    const struct workload *workload = request->workload;
    unsigned team_threads = workload_team_threads(workload, &request->config);
    *crew = (struct crew){.workload = workload, .count = crew_size(request)};
    crew->members = pages_map(crew->count * sizeof *crew->members);
    /* Apart by a cache line or two, so that teams do not slow each other. */
    size_t stride_bytes = (workload->state_bytes + 127) / 128 * 128;
    char *states = heap_root_new((size_t)request->teams * stride_bytes);
    for (size_t i = 0; i < crew->count; i++) {
        struct member *member = &crew->members[i];
        size_t team = i / team_threads;
        member->crew = crew;
        member->phases.alone = crew->count == 1;
        member->phases.owns_ledger = team_threads == 1;
        member->mutator = (struct mutator){
            .config = &request->config,
            .state = states + team * stride_bytes,
            .ledger = &crew->members[team * team_threads].ledger,
            .trace = request->trace,
            .seed = hash_add(random_scramble(request->seed), team),
            .rank = (unsigned)(i % team_threads),
            .phase_begin = begin_phase,
            .phase_end = end_phase,
        };
    }
    crew->members[0].mutator.heap = heap_attach();
    if (crew->count > 1)
        start_threads(crew);
}

void crew_run(struct crew *crew, crew_task *task)
{
    crew->task = task;
    meet(crew);
    task(&crew->members[0]);
    meet(crew);
}

void crew_stop(struct crew *crew)
{
    crew->task = NULL;
    meet(crew);
    for (size_t i = 1; i < crew->count; i++)
        pthread_join(crew->members[i].thread, NULL);
}

struct ledger crew_ledger(const struct crew *crew)
{
    struct ledger sum = {0};
    for (size_t i = 0; i < crew->count; i++) {
        const struct ledger *part = &crew->members[i].ledger;
        sum.ops += part->ops;
        sum.allocated_bytes += part->allocated_bytes;
        sum.live_bytes += part->live_bytes;
        sum.peak_live_bytes += part->peak_live_bytes;
        sum.resizes += part->resizes;
        sum.moves += part->moves;
        sum.moved_bytes += part->moved_bytes;
        for (size_t holder = 0; holder < LEDGER_MAX_HOLDERS; holder++)
            sum.held_bytes[holder] += part->held_bytes[holder];
    }
    return sum;
}
