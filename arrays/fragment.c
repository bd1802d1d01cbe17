/* Scattered survivors of one size stand in the way of blocks of the next. */
#include "harness/workload/chain.h"
#include "harness/workload/workload.h"

/* Each cycle's blocks are four times the last's, and then small again. */
enum { SMALLEST_BYTES = 48, SIZE_STEPS = 4 };

struct fragment_config {
    uint64_t fill_bytes, cycles, keep_one_in;
};

static void fragment_iterate(struct mutator *self)
{
    const struct fragment_config *config = self->config;
    struct random random = {self->seed};
    for (uint32_t cycle = 0; cycle < config->cycles; cycle++) {
        chain_thin(self->state, self->heap, self->ledger, config->keep_one_in,
                   cycle);
        uint64_t least_bytes = (uint64_t)SMALLEST_BYTES
                               << 2 * (cycle % SIZE_STEPS);
        chain_fill(self->state, self->heap, self->ledger, &random,
                   (uint32_t)least_bytes, config->fill_bytes);
    }
}

static const char *fragment_verify(struct mutator *self, uint64_t *checksum)
{
    return chain_verify(self->state, checksum) ? NULL : "a live block";
}

static void fragment_teardown(struct mutator *self)
{
    chain_thin(self->state, self->heap, self->ledger, 0, 0);
}

static uint64_t fragment_peak_live_bytes(const void *config, uint64_t passes)
{
    (void)passes;
    return ((const struct fragment_config *)config)->fill_bytes;
}

static void fragment_scale(void *config, uint64_t live_bytes)
{
    ((struct fragment_config *)config)->fill_bytes = live_bytes;
}

static const struct param params[] = {
    {.name = "fill-size",
     .type = PARAM_BYTES,
     .offset = offsetof(struct fragment_config, fill_bytes),
     .fallback = "32MiB",
     .min = 64 * KIB,
     .max = 1024 * GIB,
     .help = "live data after each fill"},
    {.name = "cycles",
     .offset = offsetof(struct fragment_config, cycles),
     .fallback = "4",
     .min = 1,
     .max = 1000000,
     .help = "fills in one pass"},
    {.name = "keep-one-in",
     .offset = offsetof(struct fragment_config, keep_one_in),
     .fallback = "10",
     .min = 2,
     .max = 1000000,
     .help = "of the blocks, when the others are dropped"},
    {0},
};

const struct workload workload_fragment = {
    .name = "fragment",
    .summary = "fill, drop most blocks at random, and refill with larger ones",
    .revision = 1,
    .params = params,
    .holders = {"blocks"},
    .why_not_precise = "it measures the holes that freeing leaves",
    .state_bytes = sizeof(struct chain),
    .iterations = 1,
    .peak_live_bytes = fragment_peak_live_bytes,
    .scale = fragment_scale,
    .iterate = fragment_iterate,
    .reset = fragment_teardown,
    .verify = fragment_verify,
    .teardown = fragment_teardown,
};
