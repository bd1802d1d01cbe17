/* Grows buffers by resize, side by side, and counts how often they move. */
#include "harness/workload/block.h"
#include "harness/workload/workload.h"

enum { GROW_BY_STEP, GROW_BY_DOUBLING };

struct growth_config {
    uint64_t buffers, max_bytes, step_bytes, policy;
};

struct growth_state {
    void **buffers;
};

static uint32_t tag_of(const struct mutator *self, uint64_t index)
{
    return (uint32_t)hash_add(self->seed, index);
}

static void growth_setup(struct mutator *self)
{
    const struct growth_config *config = self->config;
    ((struct growth_state *)self->state)->buffers =
        heap_root_new((size_t)config->buffers * sizeof(void *));
}

static void grow(struct mutator *self, void **buffer, size_t old_bytes,
                 size_t bytes, uint32_t tag)
{
    struct ledger *ledger = self->ledger;
    uintptr_t old_address = (uintptr_t)*buffer;
    *buffer = heap_resize(self->heap, *buffer, old_bytes, bytes);
    block_extend(*buffer, old_bytes, bytes, tag);
    ledger_keep(ledger, 0, 1, bytes - old_bytes);
    ledger->resizes++;
    if ((uintptr_t)*buffer != old_address) {
        ledger->moves++;
        ledger->moved_bytes += old_bytes;
    }
}

static void growth_iterate(struct mutator *self)
{
    const struct growth_config *config = self->config;
    void **buffers = ((struct growth_state *)self->state)->buffers;
    uint64_t bytes = LESSER(config->step_bytes, config->max_bytes);
    for (uint64_t i = 0; i < config->buffers; i++)
        buffers[i] = block_new(self->heap, (size_t)bytes, tag_of(self, i));
    ledger_keep(self->ledger, 0, config->buffers, config->buffers * bytes);
    while (bytes < config->max_bytes) {
        uint64_t old_bytes = bytes;
        bytes +=
            config->policy == GROW_BY_DOUBLING ? bytes : config->step_bytes;
        bytes = LESSER(bytes, config->max_bytes);
        for (uint64_t i = 0; i < config->buffers; i++)
            grow(self, &buffers[i], (size_t)old_bytes, (size_t)bytes,
                 tag_of(self, i));
    }
}

static const char *growth_verify(struct mutator *self, uint64_t *checksum)
{
    const struct growth_config *config = self->config;
    void **buffers = ((struct growth_state *)self->state)->buffers;
    for (uint64_t i = 0; i < config->buffers; i++) {
        if (!block_intact(buffers[i], (size_t)config->max_bytes,
                          tag_of(self, i)))
            return "a grown buffer";
        *checksum =
            hash_add(*checksum, config->max_bytes + *(uint32_t *)buffers[i]);
    }
    return NULL;
}

static void growth_teardown(struct mutator *self)
{
    const struct growth_config *config = self->config;
    void **buffers = ((struct growth_state *)self->state)->buffers;
    for (uint64_t i = 0; i < config->buffers; i++) {
        heap_release(self->heap, buffers[i], (size_t)config->max_bytes);
        ledger_drop(self->ledger, 0, config->max_bytes);
        buffers[i] = NULL;
    }
}

static uint64_t growth_peak_live_bytes(const void *untyped, uint64_t passes)
{
    (void)passes;
    const struct growth_config *config = untyped;
    return config->buffers * config->max_bytes;
}

static void growth_scale(void *untyped, uint64_t live_bytes)
{
    struct growth_config *config = untyped;
    config->max_bytes = live_bytes / config->buffers;
}

static const char *const policies[] = {"step", "double", NULL};

static const struct param params[] = {
    {.name = "buffers",
     .offset = offsetof(struct growth_config, buffers),
     .fallback = "1",
     .min = 1,
     .max = 1 << 20,
     .help = "buffers that grow in turn"},
    {.name = "max-size",
     .type = PARAM_BYTES,
     .offset = offsetof(struct growth_config, max_bytes),
     .fallback = "8MiB",
     .min = BLOCK_MIN_BYTES,
     .max = 1024 * GIB,
     .help = "size of the largest buffer"},
    {.name = "step",
     .type = PARAM_BYTES,
     .offset = offsetof(struct growth_config, step_bytes),
     .fallback = "4KiB",
     .min = BLOCK_MIN_BYTES,
     .max = GIB,
     .help = "the first size, and what each step adds"},
    {.name = "grow",
     .type = PARAM_CHOICE,
     .offset = offsetof(struct growth_config, policy),
     .fallback = "step",
     .choices = policies,
     .help = "by steps or by doubling"},
    {0},
};

const struct workload workload_growth = {
    .name = "growth",
    .summary = "grow buffers by resize, and count the moves",
    .revision = 1,
    .params = params,
    .holders = {"buffers"},
    .why_not_precise = "it measures resizing a block in place",
    .state_bytes = sizeof(struct growth_state),
    .warmup = 1,
    .iterations = 1,
    .peak_live_bytes = growth_peak_live_bytes,
    .scale = growth_scale,
    .setup = growth_setup,
    .iterate = growth_iterate,
    .reset = growth_teardown,
    .verify = growth_verify,
    .teardown = growth_teardown,
};
