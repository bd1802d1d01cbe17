/* Keeps zeroed and aligned blocks of many sizes, and touches few of their
 * pages. The kernel's fresh pages are zero already, so an allocator that leaves
 * them alone needs far less memory than was asked for.
 *
 * Each size is a quarter of the one above it, and has twice as many blocks. */
#include "allocators/heap.h"
#include "harness/workload/workload.h"

enum { SMALLEST_BYTES = 64, STRIDE_BYTES = 256 << 10, MOST_ALIGNMENT = 4096 };

struct zeroed_config {
    uint64_t max_bytes, pairs;
};

struct kept {
    uint8_t *block;
    size_t bytes;
};

struct zeroed_state {
    struct kept *kept; /* A zeroed block, then an aligned one, and so on. */
    size_t count;
    bool was_dirty;
};

static unsigned size_count(const struct zeroed_config *config)
{
    unsigned count = 1;
    while (config->max_bytes >> 2 * count >= SMALLEST_BYTES)
        count++;
    return count;
}

static uint8_t mark_of(const struct mutator *self, size_t index)
{
    return (uint8_t)(hash_add(self->seed, index) | 1);
}

static void zeroed_setup(struct mutator *self)
{
    const struct zeroed_config *config = self->config;
    struct zeroed_state *state = self->state;
    size_t most = (size_t)(2 * config->pairs << size_count(config));
    state->kept = heap_root_new(most * sizeof *state->kept);
    HEAP_LASTING_ROOTS(state->kept->block, most, sizeof *state->kept);
}

/* Of each stride, the first two bytes get the mark, and the third must be zero
 * in a zeroed block. */
static void keep(struct mutator *self, size_t bytes, bool is_zeroed)
{
    struct zeroed_state *state = self->state;
    size_t alignment =
        LESSER((size_t)1 << (63 - __builtin_clzll(bytes)), MOST_ALIGNMENT);
    uint8_t *block = is_zeroed
                         ? heap_alloc_zeroed(self->heap, bytes)
                         : heap_alloc_aligned(self->heap, bytes, alignment);
    for (size_t at = 0; at + 2 < bytes; at += STRIDE_BYTES) {
        block[at] = block[at + 1] = mark_of(self, state->count);
        state->was_dirty |= is_zeroed && block[at + 2] != 0;
        block[at + 2] = 1;
    }
    state->kept[state->count++] = (struct kept){block, bytes};
    ledger_keep(self->ledger, 0, 1, bytes);
}

static void zeroed_iterate(struct mutator *self)
{
    const struct zeroed_config *config = self->config;
    for (unsigned step = size_count(config); step-- > 0;) {
        size_t bytes = (size_t)(config->max_bytes >> 2 * step);
        self->phase_begin(self, "blocks")->size_bytes = (int64_t)bytes;
        for (uint64_t left = config->pairs << step; left > 0; left--) {
            keep(self, bytes, true);
            keep(self, bytes, false);
        }
        self->phase_end(self);
    }
}

static const char *zeroed_verify(struct mutator *self, uint64_t *checksum)
{
    const struct zeroed_state *state = self->state;
    for (size_t i = 0; i < state->count; i++) {
        const struct kept *kept = &state->kept[i];
        uint8_t mark = mark_of(self, i);
        for (size_t at = 0; at + 2 < kept->bytes; at += STRIDE_BYTES)
            if (kept->block[at] != mark || kept->block[at + 1] != mark)
                return "a sparsely written block";
        *checksum = hash_add(*checksum, kept->bytes + (uint64_t)mark);
    }
    return state->was_dirty ? "a block that should have been zero" : NULL;
}

static void zeroed_reset(struct mutator *self)
{
    struct zeroed_state *state = self->state;
    while (state->count > 0) {
        struct kept *kept = &state->kept[--state->count];
        heap_release(self->heap, kept->block, kept->bytes);
        kept->block = NULL;
    }
    ledger_drop(self->ledger, 0, self->ledger->live_bytes);
}

static uint64_t zeroed_peak_live_bytes(const void *untyped, uint64_t passes)
{
    (void)passes;
    const struct zeroed_config *config = untyped;
    uint64_t bytes = 0;
    for (unsigned step = 0; step < size_count(config); step++)
        bytes += (2 * config->pairs << step) * (config->max_bytes >> 2 * step);
    return bytes;
}

/* The sizes together hold nearly twice what the largest does. */
static void zeroed_scale(void *untyped, uint64_t live_bytes)
{
    struct zeroed_config *config = untyped;
    config->max_bytes = live_bytes / (4 * config->pairs);
}

static const struct param params[] = {
    {.name = "max-size",
     .type = PARAM_BYTES,
     .offset = offsetof(struct zeroed_config, max_bytes),
     .fallback = "4MiB",
     .min = SMALLEST_BYTES,
     .max = 1024 * GIB,
     .help = "size of the largest blocks"},
    {.name = "pairs",
     .offset = offsetof(struct zeroed_config, pairs),
     .fallback = "4",
     .min = 1,
     .max = 1 << 12,
     .help = "of a zeroed and an aligned block, at that size"},
    {0},
};

const struct workload workload_zeroed = {
    .name = "zeroed",
    .summary = "keep zeroed and aligned blocks of many sizes, and touch few of "
               "their pages",
    .revision = 1,
    .params = params,
    .holders = {"blocks"},
    .state_bytes = sizeof(struct zeroed_state),
    .warmup = 0,
    .iterations = 1,
    .peak_live_bytes = zeroed_peak_live_bytes,
    .scale = zeroed_scale,
    .setup = zeroed_setup,
    .iterate = zeroed_iterate,
    .reset = zeroed_reset,
    .verify = zeroed_verify,
    .teardown = zeroed_reset,
};
