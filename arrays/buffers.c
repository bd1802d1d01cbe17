/* Allocates, touches and drops one large array at a time. Every size gets the
 * same number of bytes, so a phase that takes longer than its neighbour is a
 * cliff. */
#include "harness/workload/block.h"
#include "harness/workload/workload.h"

struct buffers_config {
    uint64_t min_bytes, max_bytes, cycles;
};

/* The last buffer is kept, so that there is one to verify. */
struct buffers_state {
    void *buffer;
    size_t bytes;
    uint32_t tag;
};

static void buffers_setup(struct mutator *self)
{
    struct buffers_state *state = self->state;
    HEAP_LASTING_ROOT(state->buffer);
}

static void buffers_drop(struct mutator *self)
{
    struct buffers_state *state = self->state;
    if (state->buffer)
        heap_release(self->heap, state->buffer, state->bytes);
    ledger_drop(self->ledger, 0, state->bytes);
    state->buffer = NULL;
    state->bytes = 0;
}

static NOINLINE void replace(struct mutator *self, size_t bytes)
{
    struct buffers_state *state = self->state;
    state->tag = (uint32_t)hash_add(self->seed, state->tag);
    state->buffer = block_new(self->heap, bytes, state->tag);
    state->bytes = bytes;
    ledger_keep(self->ledger, 0, 1, bytes);
}

static void buffers_iterate(struct mutator *self)
{
    const struct buffers_config *config = self->config;
    int halvings = 0;
    while (config->max_bytes >> (halvings + 1) >= config->min_bytes)
        halvings++;
    for (; halvings >= 0; halvings--) {
        size_t bytes = (size_t)(config->max_bytes >> halvings);
        self->phase_begin(self, "buffer")->size_bytes = (int64_t)bytes;
        for (uint64_t left = config->cycles << halvings; left > 0; left--) {
            buffers_drop(self);
            replace(self, bytes);
        }
        self->phase_end(self);
    }
}

static const char *buffers_verify(struct mutator *self, uint64_t *checksum)
{
    const struct buffers_state *state = self->state;
    *checksum = hash_add(state->bytes, state->tag);
    return block_intact(state->buffer, state->bytes, state->tag)
               ? NULL
               : "the last buffer";
}

static bool buffers_check(const void *untyped, struct error *err)
{
    const struct buffers_config *config = untyped;
    return config->min_bytes <= config->max_bytes ||
           error_set(err, "--min-size is above --max-size; lower the first or "
                          "raise the second");
}

static uint64_t buffers_peak_live_bytes(const void *config, uint64_t passes)
{
    (void)passes;
    return ((const struct buffers_config *)config)->max_bytes;
}

static void buffers_scale(void *untyped, uint64_t live_bytes)
{
    struct buffers_config *config = untyped;
    config->max_bytes = live_bytes;
    config->min_bytes = LESSER(config->min_bytes, live_bytes);
}

static const struct param params[] = {
    {.name = "min-size",
     .type = PARAM_BYTES,
     .offset = offsetof(struct buffers_config, min_bytes),
     .fallback = "128KiB",
     .min = KIB,
     .max = 1024 * GIB,
     .help = "no buffer is smaller"},
    {.name = "max-size",
     .type = PARAM_BYTES,
     .offset = offsetof(struct buffers_config, max_bytes),
     .fallback = "64MiB",
     .min = KIB,
     .max = 1024 * GIB,
     .help = "size of the largest buffer"},
    {.name = "cycles",
     .offset = offsetof(struct buffers_config, cycles),
     .fallback = "2",
     .min = 1,
     .max = 1000000,
     .help = "buffers of the largest size in one pass"},
    {0},
};

const struct workload workload_buffers = {
    .name = "buffers",
    .summary = "allocate, touch and drop large arrays, a phase for each size",
    .revision = 1,
    .params = params,
    .holders = {"buffer"},
    .state_bytes = sizeof(struct buffers_state),
    .warmup = 1,
    .iterations = 1,
    .check = buffers_check,
    .peak_live_bytes = buffers_peak_live_bytes,
    .scale = buffers_scale,
    .setup = buffers_setup,
    .iterate = buffers_iterate,
    .reset = buffers_drop,
    .verify = buffers_verify,
    .teardown = buffers_drop,
};
