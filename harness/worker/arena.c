/* The cold half of a backend that allocators/arena.h makes. */
#include <inttypes.h>

#include "allocators/heap.h"
#include "harness/base/pages.h"

#ifdef ARENA_NAME

/* Without the key heap, of the workload's live data. */
enum { DEFAULT_MULTIPLE = 3 };

const char heap_backend_name[] = ARENA_NAME;

static struct heap shared = {PTHREAD_MUTEX_INITIALIZER};
static int64_t arena_bytes;

const char *heap_init(const struct heap_options *options)
{
    arena_bytes = heap_setting(options, HEAP_KEY);
    if (arena_bytes == UNKNOWN)
        arena_bytes =
            (int64_t)((DEFAULT_MULTIPLE * options->live_bytes / MIB + 1) * MIB);
    if ((uint64_t)arena_bytes > SIZE_MAX / 2)
        record_fail(
            "oom",
            "the arena is too large for this machine's addresses; lower heap=");
    if (!options->live_bytes) /* It will only describe itself. */
        return NULL;
    /* It is resident beforehand, so that no call waits for a page. */
    void *memory = pages_map_resident((size_t)arena_bytes);
    arena_init(memory, (size_t)arena_bytes);
    return NULL;
}

void heap_describe(const struct heap_options *options)
{
    if (options->live_bytes || heap_setting(options, HEAP_KEY) != UNKNOWN)
        record_add("setting\t" HEAP_KEY "=%" PRId64, arena_bytes);
}

struct heap *backend_attach(void)
{
    return &shared;
}

void backend_detach(struct heap *heap)
{
    (void)heap;
}

int64_t heap_size_bytes(void)
{
    return arena_bytes;
}

#endif
