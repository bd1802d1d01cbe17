/* Replaces random arrays of mixed sizes in a live set of fixed size. */
#include "harness/workload/block.h"
#include "harness/workload/workload.h"

/* A little under the sizes' own mean. A new array is cut to fit this budget,
 * so that a few large ones cannot move the peak. */
enum { BUDGET_BYTES_PER_SLOT = 128 };

struct churn_config {
    uint64_t slots, cycles;
};

struct slot {
    void *array;
    uint32_t bytes, tag;
};

struct churn_state {
    struct slot *slots;
    struct random random;
};

static inline void fill_slot(struct heap *heap, struct ledger *ledger,
                             struct slot *slot, uint64_t bits,
                             uint64_t budget_bytes)
{
    uint64_t room_bytes = budget_bytes - LESSER(ledger->live_bytes,
                                                budget_bytes - BLOCK_MIN_BYTES);
    size_t bytes = block_mixed_bytes((uint32_t)bits);
    bytes = (size_t)LESSER(bytes, room_bytes);
    uint32_t tag = (uint32_t)(bits >> 16);
    *slot = (struct slot){block_new(heap, bytes, tag), (uint32_t)bytes, tag};
    ledger_keep(ledger, 0, 1, bytes);
}

static inline void empty_slot(struct heap *heap, struct ledger *ledger,
                              struct slot *slot)
{
    heap_release(heap, slot->array, slot->bytes);
    ledger_drop(ledger, 0, slot->bytes);
    slot->array = NULL;
}

static void churn_setup(struct mutator *self)
{
    const struct churn_config *config = self->config;
    struct churn_state *state = self->state;
    *state = (struct churn_state){
        heap_root_new((size_t)config->slots * sizeof(struct slot)),
        {self->seed}};
    HEAP_LASTING_ROOTS(state->slots->array, (size_t)config->slots,
                       sizeof(struct slot));
    /* The budget keeps back the least size for every slot still to fill. */
    for (uint64_t i = 0; i < config->slots; i++)
        fill_slot(self->heap, self->ledger, &state->slots[i],
                  random_next(&state->random),
                  config->slots * BUDGET_BYTES_PER_SLOT -
                      (config->slots - 1 - i) * BLOCK_MIN_BYTES);
}

static void churn_iterate(struct mutator *self)
{
    const struct churn_config *config = self->config;
    struct churn_state *state = self->state;
    /* Copies, which the compiler can keep in registers. */
    struct heap *heap = self->heap;
    struct ledger ledger = *self->ledger;
    struct churn_state now = *state;
    uint64_t slots = config->slots;
    for (uint64_t left = slots * config->cycles; left > 0; left--) {
        uint64_t bits = random_next(&now.random);
        struct slot *slot =
            &now.slots[random_reduce((uint32_t)(bits >> 32), slots)];
        empty_slot(heap, &ledger, slot);
        fill_slot(heap, &ledger, slot, bits, slots * BUDGET_BYTES_PER_SLOT);
    }
    *self->ledger = ledger;
    *state = now;
}

static const char *churn_verify(struct mutator *self, uint64_t *checksum)
{
    const struct churn_config *config = self->config;
    const struct slot *slots = ((struct churn_state *)self->state)->slots;
    for (uint64_t i = 0; i < config->slots; i++) {
        if (!block_intact(slots[i].array, slots[i].bytes, slots[i].tag))
            return "a live array";
        *checksum =
            hash_add(*checksum, (uint64_t)slots[i].bytes << 32 | slots[i].tag);
    }
    return NULL;
}

static void churn_teardown(struct mutator *self)
{
    const struct churn_config *config = self->config;
    struct churn_state *state = self->state;
    for (uint64_t i = 0; i < config->slots; i++)
        empty_slot(self->heap, self->ledger, &state->slots[i]);
}

static uint64_t churn_peak_live_bytes(const void *config, uint64_t passes)
{
    (void)passes;
    return ((const struct churn_config *)config)->slots * BUDGET_BYTES_PER_SLOT;
}

static void churn_scale(void *config, uint64_t live_bytes)
{
    ((struct churn_config *)config)->slots = live_bytes / BUDGET_BYTES_PER_SLOT;
}

static const struct param params[] = {
    {.name = "slots",
     .offset = offsetof(struct churn_config, slots),
     .fallback = "16384",
     .min = 16,
     .max = 1 << 30,
     .help = "arrays alive at once"},
    {.name = "cycles",
     .offset = offsetof(struct churn_config, cycles),
     .fallback = "100",
     .min = 1,
     .max = 1000000,
     .help = "replacements for each slot in one pass"},
    {0},
};

const struct workload workload_churn = {
    .name = "churn",
    .summary = "replace random arrays of mixed sizes in a fixed live set",
    .revision = 1,
    .params = params,
    .holders = {"arrays"},
    .state_bytes = sizeof(struct churn_state),
    .warmup = 1,
    .iterations = 3,
    .peak_live_bytes = churn_peak_live_bytes,
    .scale = churn_scale,
    .setup = churn_setup,
    .iterate = churn_iterate,
    .verify = churn_verify,
    .teardown = churn_teardown,
};
