/* Threads write small blocks of their own. If the allocator puts two threads'
 * blocks on one cache line, the line moves between their CPUs at every write.
 *
 * Each thread has blocks that it asked for in step with the others, and blocks
 * that it asked for just after freeing some that were handed to it. */
#include <pthread.h>

#include "harness/workload/block.h"
#include "harness/workload/workload.h"

enum { LINE_BYTES = 64, MOST_STEPS = 128, SCALED_WRITES = 256 };

struct sharing_config {
    uint64_t writers, blocks, block_bytes, writes;
};

struct counter {
    uint32_t tag; /* As block_new puts it. */
    volatile uint32_t writes;
};

struct line {
    uintptr_t number; /* 0 if this place in the table is free. */
    unsigned writer;
    bool is_shared;
};

struct sharing_state {
    pthread_barrier_t barrier;
    struct counter **blocks[LEDGER_PLACINGS]; /* Writer after writer. */
    struct line *lines;                       /* A hash table, for counting. */
};

static size_t block_count(const struct sharing_config *config)
{
    return (size_t)(config->writers * config->blocks);
}

static uint32_t tag_of(const struct mutator *self, size_t placing, size_t index)
{
    return (uint32_t)hash_add(self->seed,
                              LEDGER_PLACINGS * (uint64_t)index + placing);
}

static void sharing_setup(struct mutator *self)
{
    const struct sharing_config *config = self->config;
    struct sharing_state *state = self->state;
    pthread_barrier_init(&state->barrier, NULL, (unsigned)config->writers);
    for (size_t placing = 0; placing < LEDGER_PLACINGS; placing++)
        state->blocks[placing] =
            heap_root_new(block_count(config) * sizeof(struct counter *));
    state->lines =
        heap_root_new(2 * block_count(config) * sizeof *state->lines);
}

static void allocate(struct mutator *self, size_t placing, size_t index)
{
    const struct sharing_config *config = self->config;
    struct sharing_state *state = self->state;
    struct counter *block = block_new(self->heap, (size_t)config->block_bytes,
                                      tag_of(self, placing, index));
    block->writes = 0;
    state->blocks[placing][index] = block;
}

static void write_own(struct mutator *self, size_t placing)
{
    const struct sharing_config *config = self->config;
    struct sharing_state *state = self->state;
    size_t blocks = (size_t)config->blocks;
    struct counter **own = state->blocks[placing] + self->rank * blocks;
    pthread_barrier_wait(&state->barrier);
    for (uint64_t left = config->writes; left > 0; left--)
        for (size_t i = 0; i < blocks; i++)
            own[i]->writes++;
}

static void sharing_iterate(struct mutator *self)
{
    const struct sharing_config *config = self->config;
    struct sharing_state *state = self->state;
    size_t blocks = (size_t)config->blocks, first = self->rank * blocks,
           per_step = (blocks + MOST_STEPS - 1) / MOST_STEPS;

    self->phase_begin(self, "own")->ops = (int64_t)blocks;
    for (size_t i = 0; i < blocks; i++) {
        if (i % per_step == 0)
            pthread_barrier_wait(&state->barrier);
        allocate(self, LEDGER_OWN, first + i);
    }
    write_own(self, LEDGER_OWN);
    self->phase_end(self);

    self->phase_begin(self, "handed")->ops =
        (int64_t)(blocks + (self->rank == 0 ? block_count(config) : 0));
    for (size_t i = 0; self->rank == 0 && i < block_count(config); i++)
        allocate(self, LEDGER_HANDED,
                 i % (size_t)config->writers * blocks +
                     i / (size_t)config->writers);
    pthread_barrier_wait(&state->barrier);
    for (size_t i = first; i < first + blocks; i++) {
        heap_release(self->heap, state->blocks[LEDGER_HANDED][i],
                     (size_t)config->block_bytes);
        allocate(self, LEDGER_HANDED, i);
    }
    write_own(self, LEDGER_HANDED);
    self->phase_end(self);

    if (self->rank == 0) {
        uint64_t count = block_count(config);
        ledger_keep(self->ledger, 0, 2 * count,
                    2 * count * config->block_bytes);
        ledger_garbage(self->ledger, count, count * config->block_bytes, 0);
    }
}

static struct line *line_of(struct line *lines, size_t capacity,
                            const struct counter *block)
{
    uintptr_t number = (uintptr_t)&block->writes / LINE_BYTES;
    size_t at = (size_t)(random_scramble(number) % capacity);
    while (lines[at].number && lines[at].number != number)
        at = (at + 1) % capacity;
    return &lines[at];
}

/* The blocks whose written word is on a line that another thread writes too. */
static uint64_t count_shared(const struct mutator *self,
                             struct counter *const *blocks)
{
    const struct sharing_config *config = self->config;
    struct line *lines = ((const struct sharing_state *)self->state)->lines;
    size_t count = block_count(config);
    memset(lines, 0, 2 * count * sizeof *lines);
    for (size_t i = 0; i < count; i++) {
        struct line *line = line_of(lines, 2 * count, blocks[i]);
        unsigned writer = (unsigned)(i / config->blocks);
        if (!line->number)
            *line = (struct line){(uintptr_t)&blocks[i]->writes / LINE_BYTES,
                                  writer};
        line->is_shared |= line->writer != writer;
    }
    uint64_t shared = 0;
    for (size_t i = 0; i < count; i++)
        shared += line_of(lines, 2 * count, blocks[i])->is_shared;
    return shared;
}

static const char *sharing_verify(struct mutator *self, uint64_t *checksum)
{
    const struct sharing_config *config = self->config;
    const struct sharing_state *state = self->state;
    for (size_t placing = 0; placing < LEDGER_PLACINGS; placing++) {
        for (size_t i = 0; i < block_count(config); i++) {
            const struct counter *block = state->blocks[placing][i];
            if (!block_intact(block, (size_t)config->block_bytes,
                              tag_of(self, placing, i)) ||
                block->writes != config->writes)
                return "a thread's own block";
            *checksum += block->tag + (uint64_t)block->writes;
        }
        self->ledger->shared_blocks[placing] +=
            count_shared(self, state->blocks[placing]);
    }
    self->ledger->placed_blocks += block_count(config);
    return NULL;
}

static void sharing_reset(struct mutator *self)
{
    const struct sharing_config *config = self->config;
    struct sharing_state *state = self->state;
    for (size_t placing = 0; placing < LEDGER_PLACINGS; placing++) {
        for (size_t i = 0; i < block_count(config); i++) {
            heap_release(self->heap, state->blocks[placing][i],
                         (size_t)config->block_bytes);
            state->blocks[placing][i] = NULL;
        }
    }
    ledger_drop(self->ledger, 0, self->ledger->live_bytes);
}

static uint64_t sharing_peak_live_bytes(const void *untyped, uint64_t passes)
{
    (void)passes;
    const struct sharing_config *config = untyped;
    return LEDGER_PLACINGS * config->writers * config->blocks *
           config->block_bytes;
}

static void sharing_scale(void *untyped, uint64_t live_bytes)
{
    struct sharing_config *config = untyped;
    config->blocks =
        live_bytes / (LEDGER_PLACINGS * config->writers * config->block_bytes);
    config->writes = SCALED_WRITES;
}

static unsigned sharing_threads(const void *untyped)
{
    return (unsigned)((const struct sharing_config *)untyped)->writers;
}

static const struct param params[] = {
    {.name = "writers",
     .offset = offsetof(struct sharing_config, writers),
     .fallback = "2",
     .min = 2,
     .max = MAX_THREADS,
     .help = "threads that write"},
    {.name = "blocks",
     .offset = offsetof(struct sharing_config, blocks),
     .fallback = "128",
     .min = 1,
     .max = 1 << 28,
     .help = "that each writes in each phase"},
    {.name = "block-size",
     .type = PARAM_BYTES,
     .offset = offsetof(struct sharing_config, block_bytes),
     .fallback = "16",
     .min = BLOCK_MIN_BYTES,
     .max = KIB,
     .help = "size of each block"},
    {.name = "writes",
     .offset = offsetof(struct sharing_config, writes),
     .fallback = "100000",
     .min = 1,
     .max = 1 << 30,
     .help = "to each block in one pass"},
    {0},
};

const struct workload workload_sharing = {
    .name = "sharing",
    .summary = "write small blocks from several threads, and count the shared "
               "cache lines",
    .revision = 1,
    .params = params,
    .holders = {"blocks"},
    .state_bytes = sizeof(struct sharing_state),
    .warmup = 0,
    .iterations = 1,
    .why_not_precise = "it measures the addresses of blocks",
    .peak_live_bytes = sharing_peak_live_bytes,
    .scale = sharing_scale,
    .team_threads = sharing_threads,
    .setup = sharing_setup,
    .iterate = sharing_iterate,
    .reset = sharing_reset,
    .verify = sharing_verify,
    .teardown = sharing_reset,
};
