#include "allocators/pool/backend.h"

#include <pthread.h>
#include <stdatomic.h>

#include "harness/base/pages.h"

enum { CHUNK_BYTES = 256 << 10, CARVE_BYTES = 4096 };

const char heap_backend_name[] = "pool";

/* Lists of free lists that threads have given up, and handles to reuse. */
static _Atomic(struct pool_block *) shared_lists[POOL_CLASSES];
static struct heap *idle_heaps;
static pthread_mutex_t shared_lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_size_t carved_bytes;

static size_t class_bytes(size_t size_class)
{
    if (size_class < POOL_SMALL_CLASSES)
        return (size_class + 1) * POOL_STEP_BYTES;
    size_t bits = size_class - POOL_SMALL_CLASSES + POOL_SMALL_BITS + 1;
    if (bits >= 8 * sizeof(size_t))
        heap_exhausted(SIZE_MAX);
    return (size_t)1 << bits;
}

static struct pool_block *take_shared(size_t size_class)
{
    if (!shared_lists[size_class])
        return NULL;
    pthread_mutex_lock(&shared_lock);
    struct pool_block *list = shared_lists[size_class];
    if (list)
        shared_lists[size_class] = list->next_list;
    pthread_mutex_unlock(&shared_lock);
    return list;
}

static char *carve(struct heap *heap, size_t bytes)
{
    atomic_fetch_add_explicit(&carved_bytes, bytes, memory_order_relaxed);
    if (bytes > CHUNK_BYTES / 4)
        return pages_map(bytes);
    if (bytes > heap->chunk_left_bytes) {
        /* One fault for each page would be a third of the pool's cost. */
        heap->chunk = pages_map_resident(CHUNK_BYTES);
        heap->chunk_left_bytes = CHUNK_BYTES;
    }
    heap->chunk += bytes;
    heap->chunk_left_bytes -= bytes;
    return heap->chunk - bytes;
}

struct pool_block *pool_refill(struct heap *heap, size_t size_class)
{
    struct pool_block *list = take_shared(size_class);
    if (list)
        return list;
    size_t bytes = class_bytes(size_class);
    size_t count = GREATER(CARVE_BYTES / bytes, 1);
    char *blocks = carve(heap, count * bytes);
    while (count-- > 0) {
        struct pool_block *block = (void *)(blocks + count * bytes);
        block->next = list;
        list = block;
    }
    return list;
}

void heap_share_released(struct heap *heap)
{
    pthread_mutex_lock(&shared_lock);
    for (size_t i = 0; i < POOL_CLASSES; i++) {
        if (!heap->free_lists[i])
            continue;
        heap->free_lists[i]->next_list = shared_lists[i];
        shared_lists[i] = heap->free_lists[i];
        heap->free_lists[i] = NULL;
    }
    pthread_mutex_unlock(&shared_lock);
}

const char *heap_init(const struct heap_options *options)
{
    (void)options;
    return NULL;
}

void heap_describe(const struct heap_options *options)
{
    (void)options;
    record_add("fact\tfamily=pool\tversion=" GCBENCH_VERSION);
}

struct heap *backend_attach(void)
{
    pthread_mutex_lock(&shared_lock);
    struct heap *heap = idle_heaps;
    if (heap)
        idle_heaps = heap->next_idle;
    pthread_mutex_unlock(&shared_lock);
    return heap ? heap : pages_map(sizeof *heap);
}

void backend_detach(struct heap *heap)
{
    heap_share_released(heap);
    pthread_mutex_lock(&shared_lock);
    heap->next_idle = idle_heaps;
    idle_heaps = heap;
    pthread_mutex_unlock(&shared_lock);
}

void *heap_root_new(size_t bytes)
{
    return pages_map(bytes);
}

void heap_forget_stack(void)
{
}

bool heap_purge(struct heap *heap)
{
    (void)heap;
    return false;
}

int64_t heap_collections(void)
{
    return UNKNOWN;
}

int64_t heap_size_bytes(void)
{
    return (int64_t)carved_bytes;
}

int64_t heap_reachable_bytes(void)
{
    return UNKNOWN;
}
