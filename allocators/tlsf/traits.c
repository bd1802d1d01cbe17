/* What the driver knows of TLSF. */
#include "allocators/traits.h"

static const struct param settings[] = {HEAP_SETTING, {0}};

/* It has nothing to tune but the arena's size. */
static const struct heap_tuning tuning = {0};

static const struct backend backend = {
    .name = "tlsf",
    .says = "tlsf",
    .only_by_name = true,
    .tuning = &tuning,
};

const struct known_allocator allocator_tlsf = {
    .name = "tlsf",
    .summary = "constant time for each call, in a fixed arena",
    .backend = &backend,
    .settings = {SETTINGS_CALLS, .params = settings},
};
