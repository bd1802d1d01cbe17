/* Gives each thread a heap of its own, which only that thread reuses. So what a
 * dead thread had is never reclaimed. With MOCK_ONE_HEAP set, all threads are
 * dealt neighbouring blocks from one heap instead. */
#include <pthread.h>
#include <sys/mman.h>

#include "tests/mocks/mock.h"

enum { CHUNK_BYTES = 1 << 20, CHUNKS = 512, CLASSES = 1025, STEP_BYTES = 16 };

struct heap {
    char *next, *end;
    void *free_lists[CLASSES];
};

struct header {
    struct heap *owner;
    size_t size_class;
};
_Static_assert(sizeof(struct header) <= STEP_BYTES,
               "it must fit before a block");

static char *arena;
static size_t used_chunks;
static struct heap *only_heap;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static _Thread_local struct heap *own
    __attribute__((tls_model("initial-exec")));

static char *new_chunk(void)
{
    if (!arena)
        arena = mmap(NULL, (size_t)CHUNKS * CHUNK_BYTES, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (used_chunks == CHUNKS)
        abort();
    return arena + CHUNK_BYTES * used_chunks++;
}

static void *take(size_t size_class)
{
    if (!own && !(own = only_heap)) {
        char *chunk = new_chunk();
        own = (struct heap *)(void *)chunk;
        own->next = chunk + CHUNK_BYTES / 64;
        own->end = chunk + CHUNK_BYTES;
        only_heap = getenv("MOCK_ONE_HEAP") ? own : NULL;
    }
    void **block = own->free_lists[size_class];
    if (block) {
        own->free_lists[size_class] = *block;
        return block;
    }
    size_t bytes = (size_class + 1) * STEP_BYTES;
    if (own->next + bytes > own->end) {
        own->next = new_chunk();
        own->end = own->next + CHUNK_BYTES;
    }
    *(struct header *)(void *)own->next = (struct header){own, size_class};
    own->next += bytes;
    return own->next - bytes + STEP_BYTES;
}

void *malloc(size_t bytes)
{
    if (bytes >= (size_t)(CLASSES - 1) * STEP_BYTES)
        return libc_malloc(bytes);
    pthread_mutex_lock(&lock);
    void *block = take(bytes ? (bytes + STEP_BYTES - 1) / STEP_BYTES : 1);
    pthread_mutex_unlock(&lock);
    return block;
}

void free(void *block)
{
    if (!arena ||
        (uintptr_t)block - (uintptr_t)arena >= (size_t)CHUNKS * CHUNK_BYTES) {
        libc_free(block);
        return;
    }
    const struct header *header = (const void *)((char *)block - STEP_BYTES);
    pthread_mutex_lock(&lock);
    *(void **)block = header->owner->free_lists[header->size_class];
    header->owner->free_lists[header->size_class] = block;
    pthread_mutex_unlock(&lock);
}
