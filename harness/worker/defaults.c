/* What a worker does for each call that its backend leaves out. */
#include "allocators/heap_control.h"
#include "harness/base/pages.h"

#define OPTIONAL __attribute__((weak))

OPTIONAL void heap_describe(const struct heap_options *options)
{
    (void)options;
}

OPTIONAL void *heap_root_new(size_t bytes)
{
    return pages_map(bytes);
}

OPTIONAL void heap_share_released(struct heap *heap)
{
    (void)heap;
}

OPTIONAL void heap_forget_stack(void)
{
}

OPTIONAL bool heap_purge(struct heap *heap)
{
    (void)heap;
    return false;
}

OPTIONAL int64_t heap_collections(void)
{
    return UNKNOWN;
}

OPTIONAL int64_t heap_size_bytes(void)
{
    return UNKNOWN;
}

OPTIONAL int64_t heap_reachable_bytes(void)
{
    return UNKNOWN;
}
