/* Replays a recorded trace. Each of its threads is a real one, and keeps its
 * order; one that needs another's block waits for it. Every wait is for an
 * earlier line of the file, so there can be no deadlock. */
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>

#include "harness/base/pages.h"
#include "harness/workload/block.h"
#include "harness/workload/trace.h"
#include "harness/workload/workload.h"

enum { STACK_BYTES = 256 * 1024 };

/* A slot holds 0, a block's address, or a waiting player's address plus 1. */
struct player {
    struct mutator *team;
    const struct trace_thread *script;
    pthread_t thread;
    sem_t block_is_ready;
    bool playing;
};

struct replay_state {
    _Atomic uintptr_t *slots;
    struct player *players;
    atomic_bool damaged;
};

/* A malloc may answer NULL to a request for nothing. One that is too large for
 * this machine must fail. */
static inline size_t size_of(const struct trace *trace, uint32_t block)
{
    uint64_t bytes = GREATER(trace_block_bytes(trace)[block], 1);
    return (size_t)LESSER(bytes, SIZE_MAX / 2);
}

static inline uint8_t *take(struct player *player, struct replay_state *state,
                            uint32_t block)
{
    _Atomic uintptr_t *slot = &state->slots[block];
    uintptr_t address = atomic_load_explicit(slot, memory_order_acquire);
    if (UNLIKELY(!address) &&
        atomic_compare_exchange_strong(slot, &address, (uintptr_t)player + 1)) {
        while (sem_wait(&player->block_is_ready) != 0)
            continue;
        address = atomic_load(slot);
    }
    atomic_store_explicit(slot, 0, memory_order_relaxed);
    if (UNLIKELY(*(uint8_t *)address != block_mark(block, 0)))
        state->damaged = true;
    return (uint8_t *)address;
}

static inline void publish(struct replay_state *state,
                           const struct trace_event *event, void *block)
{
    _Atomic uintptr_t *slot = &state->slots[event->block];
    if (!event->changes_hands) {
        atomic_store_explicit(slot, (uintptr_t)block, memory_order_relaxed);
        return;
    }
    uintptr_t waiter = atomic_exchange(slot, (uintptr_t)block);
    if (waiter)
        sem_post(&((struct player *)(waiter - 1))->block_is_ready);
}

static void *play(void *argument)
{
    struct player *player = argument;
    const struct trace *trace = player->team->trace;
    struct replay_state *state = player->team->state;
    struct heap *heap = heap_attach();
    const struct trace_event *event =
        trace_events(trace) + player->script->first_event;
    for (const struct trace_event *end = event + player->script->event_count;
         event < end; event++) {
        uint8_t *old =
            event->old_block ? take(player, state, event->old_block) : NULL;
        size_t old_bytes = size_of(trace, event->old_block),
               bytes = size_of(trace, event->block);
        if (event->op == TRACE_FREE) {
            heap_release(heap, old, old_bytes);
            continue;
        }
        void *block =
            event->op == TRACE_MALLOC ? heap_alloc_data(heap, bytes)
            : event->op == TRACE_REALLOC
                ? heap_resize(heap, old, old_bytes, bytes)
            : event->op == TRACE_CALLOC
                ? heap_alloc_zeroed(heap, bytes)
                : heap_alloc_aligned(heap, bytes,
                                     (size_t)1 << event->alignment_bits);
        block_extend(block, 0, bytes, event->block);
        publish(state, event, block);
    }
    heap_detach(heap);
    return NULL;
}

static void replay_setup(struct mutator *self)
{
    const struct trace *trace = self->trace;
    struct replay_state *state = self->state;
    /* Resident from the start, since the driver deducts all of it. */
    state->slots = pages_map_resident((size_t)(trace->block_count + 1) *
                                      sizeof *state->slots);
    state->players =
        pages_map((size_t)trace->thread_count * sizeof *state->players);
    for (size_t i = 0; i < trace->thread_count; i++) {
        state->players[i] = (struct player){self, &trace_threads(trace)[i]};
        sem_init(&state->players[i].block_is_ready, 0, 0);
    }
}

static void replay_iterate(struct mutator *self)
{
    const struct trace *trace = self->trace;
    struct replay_state *state = self->state;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    for (size_t step = 0; step < 2 * trace->thread_count; step++) {
        struct player *player = &state->players[trace_steps(trace)[step]];
        player->playing = !player->playing;
        if (!player->playing)
            pthread_join(player->thread, NULL);
        else if (pthread_create(&player->thread, &attributes, play, player) !=
                 0)
            record_fail("oom", "cannot start one of the trace's threads");
    }
    pthread_attr_destroy(&attributes);
    /* In file order, whatever the threads' timing was. */
    ledger_garbage(self->ledger, trace->block_count,
                   trace->allocated_bytes - trace->final_live_bytes,
                   trace->peak_live_bytes);
    ledger_keep(self->ledger, 0, 0, trace->final_live_bytes);
}

static const char *replay_verify(struct mutator *self, uint64_t *checksum)
{
    const struct trace *trace = self->trace;
    struct replay_state *state = self->state;
    uint64_t live_bytes = 0;
    for (uint32_t i = 1; i <= trace->block_count; i++) {
        const uint8_t *block = (const uint8_t *)atomic_load(&state->slots[i]);
        if (!block)
            continue;
        if (*block != block_mark(i, 0) ||
            !block_marks_intact(block, size_of(trace, i), i))
            return "a block left at the end of the trace";
        live_bytes += trace_block_bytes(trace)[i];
        *checksum = hash_add(*checksum, i + live_bytes);
    }
    return state->damaged || live_bytes != trace->final_live_bytes
               ? "a block that the trace freed"
               : NULL;
}

static void replay_teardown(struct mutator *self)
{
    struct replay_state *state = self->state;
    for (uint32_t i = 1; i <= self->trace->block_count; i++) {
        void *block = (void *)atomic_exchange(&state->slots[i], 0);
        if (block)
            heap_release(self->heap, block, size_of(self->trace, i));
    }
    heap_share_released(self->heap);
    ledger_drop(self->ledger, 0, self->ledger->live_bytes);
}

const struct workload workload_replay = {
    .name = "replay",
    .summary = "replay an Android record_allocs trace, given with --trace",
    .revision = 1,
    .params = (const struct param[]){{0}},
    .holders = {"blocks that the trace leaves"},
    .why_not_precise = "a trace has no references between its blocks",
    .state_bytes = sizeof(struct replay_state),
    .iterations = 1,
    .replays_trace = true,
    .setup = replay_setup,
    .iterate = replay_iterate,
    .reset = replay_teardown,
    .verify = replay_verify,
    .teardown = replay_teardown,
};
