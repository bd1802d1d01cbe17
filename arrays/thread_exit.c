/* Generations of threads. Each replaces a part of the blocks that earlier ones
 * left alive, and ends, so every block is freed after its thread has gone. Live
 * data is constant: memory that grows with the generations was lost with a
 * thread.
 *
 * Each thread of the team is a lane, which starts one generation at a time. */
#include <pthread.h>

#include "harness/workload/block.h"
#include "harness/workload/workload.h"

enum {
    GENERATIONS_OF_LIFE = 4,
    MEAN_BLOCK_BYTES = 130,
    STACK_BYTES = 256 << 10
};

struct thread_exit_config {
    uint64_t lanes, slots, generations;
};

struct slot {
    void *block;
    uint32_t tag;
};

struct thread_exit_state {
    struct slot *slots; /* Lane after lane. */
    _Atomic bool damaged;
};

struct generation {
    const struct mutator *lane;
    uint64_t number;
};

/* A slot's blocks all have one size. */
static size_t slot_bytes(uint64_t index)
{
    return block_mixed_bytes((uint32_t)random_scramble(index + 1));
}

static size_t slot_count(const struct thread_exit_config *config)
{
    return (size_t)(config->lanes * config->slots);
}

/* Where part `part` of a lane's slots starts; the lane ends at
 * GENERATIONS_OF_LIFE. */
static size_t part_start(const struct thread_exit_config *config, uint64_t lane,
                         uint64_t part)
{
    return (size_t)(lane * config->slots +
                    part * config->slots / GENERATIONS_OF_LIFE);
}

static void fill(struct heap *heap, struct slot *slots, size_t from, size_t to,
                 uint64_t salt)
{
    for (size_t i = from; i < to; i++) {
        slots[i].tag = (uint32_t)hash_add(salt, slots[i].tag + (uint64_t)i);
        slots[i].block = block_new(heap, slot_bytes(i), slots[i].tag);
    }
}

static void drop(struct heap *heap, struct thread_exit_state *state,
                 size_t from, size_t to)
{
    for (size_t i = from; i < to; i++) {
        struct slot *slot = &state->slots[i];
        if (block_intact(slot->block, slot_bytes(i), slot->tag))
            heap_release(heap, slot->block, slot_bytes(i));
        else
            state->damaged = true;
        slot->block = NULL;
    }
}

static uint64_t bytes_of(size_t from, size_t to)
{
    uint64_t bytes = 0;
    for (size_t i = from; i < to; i++)
        bytes += slot_bytes(i);
    return bytes;
}

static void thread_exit_setup(struct mutator *self)
{
    struct thread_exit_state *state = self->state;
    size_t count = slot_count(self->config);
    state->slots = heap_root_new(count * sizeof *state->slots);
    HEAP_LASTING_ROOTS(state->slots->block, count, sizeof *state->slots);
    fill(self->heap, state->slots, 0, count, self->seed);
    ledger_keep(self->ledger, 0, count, bytes_of(0, count));
}

static void *live_and_end(void *untyped)
{
    const struct generation *generation = untyped;
    const struct mutator *lane = generation->lane;
    struct thread_exit_state *state = lane->state;
    uint64_t part = generation->number % GENERATIONS_OF_LIFE;
    size_t from = part_start(lane->config, lane->rank, part),
           to = part_start(lane->config, lane->rank, part + 1);
    struct heap *heap = heap_attach();
    drop(heap, state, from, to);
    fill(heap, state->slots, from, to, lane->seed);
    heap_detach(heap);
    return NULL;
}

static void thread_exit_iterate(struct mutator *self)
{
    const struct thread_exit_config *config = self->config;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    for (uint64_t i = 0; i < config->generations; i++) {
        struct generation generation = {self, i};
        pthread_t thread;
        int failure =
            pthread_create(&thread, &attributes, live_and_end, &generation);
        if (failure)
            record_fail("oom", "cannot start a thread: %s", strerror(failure));
        HEAP_BLOCKING(self->heap, pthread_join(thread, NULL));
    }
    pthread_attr_destroy(&attributes);
    uint64_t lives = config->generations / GENERATIONS_OF_LIFE;
    if (self->rank == 0)
        ledger_garbage(self->ledger, lives * slot_count(config),
                       lives * self->ledger->live_bytes, 0);
}

static const char *thread_exit_verify(struct mutator *self, uint64_t *checksum)
{
    const struct thread_exit_state *state = self->state;
    bool is_intact = !state->damaged;
    for (size_t i = 0; is_intact && i < slot_count(self->config); i++) {
        is_intact = block_intact(state->slots[i].block, slot_bytes(i),
                                 state->slots[i].tag);
        *checksum = hash_add(*checksum, state->slots[i].tag);
    }
    return is_intact ? NULL : "a block that outlived its thread";
}

static void thread_exit_teardown(struct mutator *self)
{
    drop(self->heap, self->state, 0, slot_count(self->config));
    ledger_drop(self->ledger, 0, self->ledger->live_bytes);
}

static bool thread_exit_check(const void *untyped, struct error *err)
{
    const struct thread_exit_config *config = untyped;
    return config->generations % GENERATIONS_OF_LIFE == 0 ||
           error_set(err,
                     "--generations must be a multiple of %d, the generations "
                     "that a block lives for",
                     GENERATIONS_OF_LIFE);
}

static uint64_t thread_exit_peak_live_bytes(const void *untyped,
                                            uint64_t passes)
{
    (void)passes;
    const struct thread_exit_config *config = untyped;
    return config->lanes * config->slots * MEAN_BLOCK_BYTES;
}

static void thread_exit_scale(void *untyped, uint64_t live_bytes)
{
    struct thread_exit_config *config = untyped;
    config->slots = live_bytes / MEAN_BLOCK_BYTES / config->lanes;
}

static unsigned thread_exit_threads(const void *untyped)
{
    return (unsigned)((const struct thread_exit_config *)untyped)->lanes;
}

static const struct param params[] = {
    {.name = "lanes",
     .offset = offsetof(struct thread_exit_config, lanes),
     .fallback = "2",
     .min = 2,
     .max = MAX_THREADS,
     .help = "threads that work at once"},
    {.name = "slots",
     .offset = offsetof(struct thread_exit_config, slots),
     .fallback = "32768",
     .min = GENERATIONS_OF_LIFE,
     .max = 1 << 30,
     .help = "live blocks in each lane"},
    {.name = "generations",
     .offset = offsetof(struct thread_exit_config, generations),
     .fallback = "64",
     .min = GENERATIONS_OF_LIFE,
     .max = 1 << 24,
     .help = "threads that start and end in each lane, in one pass"},
    {0},
};

const struct workload workload_thread_exit = {
    .name = "thread-exit",
    .summary =
        "end threads that leave live blocks for their successors to free",
    .revision = 1,
    .params = params,
    .holders = {"slots"},
    .state_bytes = sizeof(struct thread_exit_state),
    .warmup = 1,
    .iterations = 2,
    .check = thread_exit_check,
    .peak_live_bytes = thread_exit_peak_live_bytes,
    .scale = thread_exit_scale,
    .team_threads = thread_exit_threads,
    .setup = thread_exit_setup,
    .iterate = thread_exit_iterate,
    .verify = thread_exit_verify,
    .teardown = thread_exit_teardown,
};
