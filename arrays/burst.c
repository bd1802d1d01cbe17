/* Threads take turns to allocate a burst and drop nearly all of it. They stay
 * alive afterwards, as a pool's threads do, and keep their arenas. */
#include <semaphore.h>

#include "harness/workload/chain.h"
#include "harness/workload/workload.h"

enum { LEAST_BLOCK_BYTES = 256, MAX_TURNS = 256 };

struct burst_config {
    uint64_t fill_bytes, turns, keep_one_in, idle_ns;
};

struct turn {
    sem_t may_start;
    struct chain survivors;
};

struct burst_state {
    struct turn *turns;
};

static void burst_setup(struct mutator *self)
{
    const struct burst_config *config = self->config;
    struct burst_state *state = self->state;
    state->turns = heap_root_new((size_t)config->turns * sizeof *state->turns);
    for (uint64_t i = 0; i < config->turns; i++)
        sem_init(&state->turns[i].may_start, 0, i == 0);
}

static void await_turn(struct turn *turn)
{
    while (sem_wait(&turn->may_start) != 0)
        continue;
}

static void burst_iterate(struct mutator *self)
{
    const struct burst_config *config = self->config;
    struct turn *turns = ((struct burst_state *)self->state)->turns;
    struct turn *own = &turns[self->rank];
    HEAP_BLOCKING(
        self->heap,
        await_turn(own)); /* A collector's signal interrupts the wait. */
    struct random random = {hash_add(self->seed, self->rank)};
    chain_fill(&own->survivors, self->heap, self->ledger, &random,
               LEAST_BLOCK_BYTES, config->fill_bytes);
    chain_thin(&own->survivors, self->heap, self->ledger, config->keep_one_in,
               0);
    heap_share_released(self->heap);
    sem_post(&turns[(self->rank + 1) % config->turns].may_start);
}

static const char *burst_verify(struct mutator *self, uint64_t *checksum)
{
    const struct burst_config *config = self->config;
    const struct burst_state *state = self->state;
    for (uint64_t i = 0; i < config->turns; i++)
        if (!chain_verify(&state->turns[i].survivors, checksum))
            return "a survivor";
    return NULL;
}

static void burst_teardown(struct mutator *self)
{
    const struct burst_config *config = self->config;
    struct burst_state *state = self->state;
    for (uint64_t i = 0; i < config->turns; i++)
        chain_thin(&state->turns[i].survivors, self->heap, self->ledger, 0, 0);
}

static uint64_t burst_peak_live_bytes(const void *untyped, uint64_t passes)
{
    (void)passes;
    const struct burst_config *config = untyped;
    uint64_t survivor_bytes =
        config->fill_bytes / config->keep_one_in + 3 * LEAST_BLOCK_BYTES / 2;
    return config->fill_bytes + (config->turns - 1) * survivor_bytes;
}

static void burst_scale(void *config, uint64_t live_bytes)
{
    ((struct burst_config *)config)->fill_bytes = live_bytes;
}

static unsigned burst_threads(const void *config)
{
    return (unsigned)((const struct burst_config *)config)->turns;
}

static uint64_t burst_idle_ns(const void *config)
{
    return ((const struct burst_config *)config)->idle_ns;
}

static const struct param params[] = {
    {.name = "fill-size",
     .type = PARAM_BYTES,
     .offset = offsetof(struct burst_config, fill_bytes),
     .fallback = "32MiB",
     .min = 64 * KIB,
     .max = 1024 * GIB,
     .help = "live data after each fill"},
    {.name = "turns",
     .offset = offsetof(struct burst_config, turns),
     .fallback = "8",
     .min = 1,
     .max = MAX_TURNS,
     .help = "threads, which each have one burst"},
    {.name = "keep-one-in",
     .offset = offsetof(struct burst_config, keep_one_in),
     .fallback = "256",
     .min = 2,
     .max = 1000000,
     .help = "of the blocks, when the others are dropped"},
    {.name = "idle",
     .type = PARAM_TIME,
     .offset = offsetof(struct burst_config, idle_ns),
     .fallback = "200ms",
     .max = 60 * MINUTE_NS,
     .help = "untimed wait before the memory kept is read"},
    {0},
};

const struct workload workload_burst = {
    .name = "burst",
    .summary = "allocate bursts, keep a few survivors, idle, then purge",
    .revision = 1,
    .params = params,
    .holders = {"survivors"},
    .why_not_precise = "it measures what the arenas of idle threads keep",
    .state_bytes = sizeof(struct burst_state),
    .iterations = 1,
    .peak_live_bytes = burst_peak_live_bytes,
    .scale = burst_scale,
    .team_threads = burst_threads,
    .team_takes_turns = true,
    .idle_ns = burst_idle_ns,
    .setup = burst_setup,
    .iterate = burst_iterate,
    .reset = burst_teardown,
    .verify = burst_verify,
    .teardown = burst_teardown,
};
