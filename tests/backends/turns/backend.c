/* Every collection moves every block, and overwrites what it leaves. */
#include <pthread.h>

#include "allocators/heap.h"
#include "tests/backends/turns/backend.h"

enum { PERIOD = 61, MAX_RANGES = 64, POISON = 0xdb };

struct block {
    struct block *next, *copy;
    size_t bytes, references;
    void *words[];
};

struct heap {
    void **roots[HEAP_MAX_SCOPED_ROOTS];
    size_t root_count;
};

static struct range {
    char *first;
    size_t count, stride_bytes;
} ranges[MAX_RANGES];

static struct heap heaps[MAX_THREADS];
static size_t heap_count, range_count;
static struct block *blocks, *poisoned;
static int64_t allocations, collections;
static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;

const char heap_backend_name[] = "turns";

static struct block *block_new(size_t bytes, size_t references)
{
    struct block *block = malloc(sizeof *block + bytes);
    if (!block)
        heap_exhausted(bytes);
    *block = (struct block){blocks, NULL, bytes, references};
    blocks = block;
    return block;
}

static void move(void **slot)
{
    if (!*slot)
        return;
    struct block *block = (struct block *)*slot - 1;
    if (!block->copy) {
        block->copy = block_new(block->bytes, block->references);
        memcpy(block->copy->words, block->words, block->bytes);
        for (size_t i = 0; i < block->references; i++)
            move(&block->copy->words[i]);
    }
    *slot = block->copy->words;
}

static void collect(void)
{
    struct block *left = blocks;
    blocks = NULL;
    for (size_t i = 0; i < heap_count; i++)
        for (size_t j = 0; j < heaps[i].root_count; j++)
            move(heaps[i].roots[j]);
    for (size_t i = 0; i < range_count; i++)
        for (size_t j = 0; j < ranges[i].count; j++)
            move((void *)(ranges[i].first + j * ranges[i].stride_bytes));
    for (struct block *next; poisoned; poisoned = next) {
        next = poisoned->next;
        free(poisoned);
    }
    for (poisoned = left; left; left = left->next)
        memset(&left->copy, POISON,
               sizeof *left - offsetof(struct block, copy) + left->bytes);
    collections++;
}

void *backend_alloc_object(struct heap *heap, size_t bytes, size_t references)
{
    (void)heap;
    if (++allocations % PERIOD == 0)
        collect();
    return block_new(bytes, references)->words;
}

void backend_push_root(struct heap *heap, void **slot)
{
    heap->roots[heap->root_count++] = slot;
}

void backend_pop_root(struct heap *heap)
{
    heap->root_count--;
}

void backend_add_roots(void **first, size_t count, size_t stride_bytes)
{
    ranges[range_count++] = (struct range){(char *)first, count, stride_bytes};
}

void backend_store(struct heap *heap, void *object, void **slot, void *value)
{
    (void)heap;
    (void)object;
    *slot = value;
}

void backend_enter_blocking(struct heap *heap)
{
    (void)heap;
    pthread_mutex_unlock(&turn);
}

/* As if another thread had collected meanwhile. */
void backend_leave_blocking(struct heap *heap)
{
    (void)heap;
    pthread_mutex_lock(&turn);
    collect();
}

struct heap *backend_attach(void)
{
    pthread_mutex_lock(&turn);
    return &heaps[heap_count++];
}

void backend_detach(struct heap *heap)
{
    backend_enter_blocking(heap);
}

const char *heap_init(const struct heap_options *options)
{
    (void)options;
    return NULL;
}

int64_t heap_collections(void)
{
    return collections;
}
