/* A worker of the user's own, which says for itself what it can do. */
#include "allocators/traits.h"

static const struct backend backend = {
    .name = "worker",
    .only_by_name = true,
    .runs_command = true,
};

const struct known_allocator allocator_worker = {
    .name = "worker",
    .summary = "any program that speaks the worker protocol",
    .backend = &backend,
};
