/* What the driver knows of the pool. */
#include "allocators/traits.h"

static const struct backend backend = {
    .name = "pool",
    .says = "pool",
    .is_reference = true,
};

const struct known_allocator allocator_pool = {
    .name = "pool",
    .summary = "free lists: the workload's own cost, never ranked",
    .backend = &backend,
    .remedy = "run make",
};
