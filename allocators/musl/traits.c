/* musl has no code of its own: it is the malloc backend, linked statically. */
#include "allocators/traits.h"

static const struct backend backend = {
    .name = "musl",
    .says = "malloc",
    .brings_libc = true,
    .remark = "musl's worker is static, which spares it about 1 MiB of RSS.",
};

const struct known_allocator allocator_musl = {
    .name = "musl",
    .summary = "the malloc of musl, in a static worker",
    .backend = &backend,
    .remedy = "install musl-tools, then run make",
};
