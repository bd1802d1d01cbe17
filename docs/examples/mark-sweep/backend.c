/* A mark-sweep collector that allocates by next fit in one run of blocks. */
#include "backend.h"

#include <stdbool.h>
#include <stdint.h>
#include <sys/mman.h>

#include "harness/base/clock.h"

#define WORD_BYTES ((size_t)8)
#define FIRST_HEAP_BYTES ((size_t)1 << 20)
/* Small enough that any block's size and references fit in its header. */
#define MAX_HEAP_BYTES ((size_t)1 << (sizeof(void *) == 8 ? 34 : 29))

/* Free space has a header too, so the sweep can step from block to block. */
struct header {
    uint32_t size_words; /* With this header. */
    uint32_t references : 31;
    uint32_t marked : 1;
};

struct hole {
    struct header header;
    struct hole *next;
};

const char heap_backend_name[] = "mark-sweep";

static struct heap thread;
static struct heap_options given;
static struct root_range {
    char *first;
    size_t count, stride_bytes;
} ranges[8];
static size_t range_count;

static char *base;
static size_t heap_bytes, limit_bytes;
static char *cursor;       /* New blocks are cut from here, */
static size_t room_bytes;  /* until this runs out, */
static struct hole *holes; /* and then from the next of these. */
static struct header **mark_stack;
static int64_t collections;

/* Only the pages that are touched will take memory. */
static void *reserve(size_t bytes)
{
    void *pages = mmap(NULL, bytes, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (pages == MAP_FAILED)
        heap_exhausted(bytes);
    return pages;
}

static void write_header(char *block, size_t bytes, size_t references)
{
    *(struct header *)block = (struct header){(uint32_t)(bytes / WORD_BYTES),
                                              references & INT32_MAX, false};
}

static void add_hole(char *start, size_t bytes)
{
    if (bytes == 0)
        return;
    write_header(start, bytes, 0);
    if (bytes >= sizeof(struct hole)) {
        struct hole *hole = (struct hole *)start;
        hole->next = holes;
        holes = hole;
    }
}

/* A fixed heap starts at its limit, so this leaves it as it is. */
static void grow(size_t bytes)
{
    if (bytes > limit_bytes - heap_bytes)
        bytes = limit_bytes - heap_bytes;
    add_hole(base + heap_bytes, bytes);
    heap_bytes += bytes;
}

/* An explicit stack, since recursion would overflow on a long list. */
static size_t mark_from(void *root)
{
    size_t marked_bytes = 0, depth = 0, count = 1;
    void **slots = &root;
    for (;;) {
        for (size_t i = 0; i < count; i++) {
            if (slots[i] == NULL)
                continue;
            struct header *header = (struct header *)slots[i] - 1;
            if (!header->marked) {
                header->marked = true;
                mark_stack[depth++] = header;
            }
        }
        if (depth == 0)
            return marked_bytes;
        struct header *next = mark_stack[--depth];
        marked_bytes += next->size_words * WORD_BYTES;
        slots = (void **)(next + 1);
        count = next->references;
    }
}

static size_t mark(void)
{
    size_t marked_bytes = 0;
    for (size_t i = 0; i < thread.root_count; i++)
        marked_bytes += mark_from(*thread.roots[i]);
    for (size_t r = 0; r < range_count; r++) {
        for (size_t i = 0; i < ranges[r].count; i++) {
            char *slot = ranges[r].first + i * ranges[r].stride_bytes;
            marked_bytes += mark_from(*(void **)slot);
        }
    }
    return marked_bytes;
}

/* Joins each run of unmarked blocks into one hole. */
static void sweep(void)
{
    char *free_start = base, *end = base + heap_bytes;
    holes = NULL;
    for (char *block = base; block < end;) {
        struct header *header = (struct header *)block;
        char *next = block + header->size_words * WORD_BYTES;
        if (header->marked) {
            header->marked = false;
            add_hole(free_start, (size_t)(block - free_start));
            free_start = next;
        }
        block = next;
    }
    add_hole(free_start, (size_t)(end - free_start));
}

static size_t collect(void)
{
    struct heap_pause pause = {.start_ns = clock_now_ns()};
    add_hole(cursor, room_bytes);
    room_bytes = 0;
    size_t live_bytes = mark();
    sweep();
    /* Keep half the heap free, so that collections stay far apart. */
    if (2 * live_bytes > heap_bytes)
        grow(2 * live_bytes - heap_bytes);
    pause.end_ns = clock_now_ns();
    pause.collection = ++collections;
    pause.heap_bytes = (int64_t)heap_bytes;
    given.on_pause(&pause);
    return live_bytes;
}

/* A hole that is too small is skipped, and waits for the next sweep. */
static bool find_room(size_t bytes)
{
    while (holes != NULL) {
        struct hole *hole = holes;
        size_t hole_bytes = hole->header.size_words * WORD_BYTES;
        holes = hole->next;
        if (hole_bytes >= bytes) {
            add_hole(cursor, room_bytes);
            cursor = (char *)hole;
            room_bytes = hole_bytes;
            return true;
        }
    }
    return false;
}

void *backend_alloc_object(struct heap *heap, size_t bytes, size_t references)
{
    (void)heap;
    size_t size_words = 1 + (bytes + WORD_BYTES - 1) / WORD_BYTES;
    size_t block_bytes = size_words * WORD_BYTES;
    if (block_bytes > room_bytes && !find_room(block_bytes)) {
        collect();
        if (!find_room(block_bytes)) {
            grow(block_bytes + FIRST_HEAP_BYTES);
            if (!find_room(block_bytes))
                heap_exhausted(bytes);
        }
    }
    char *block = cursor;
    write_header(block, block_bytes, references);
    cursor += block_bytes;
    room_bytes -= block_bytes;
    return block + sizeof(struct header);
}

void backend_add_roots(void **first, size_t count, size_t stride_bytes)
{
    ranges[range_count++] =
        (struct root_range){(char *)first, count, stride_bytes};
}

const char *heap_init(const struct heap_options *options)
{
    int64_t fixed_bytes = heap_setting(options, "heap");
    given = *options;
    limit_bytes = MAX_HEAP_BYTES;
    if (fixed_bytes > (int64_t)MAX_HEAP_BYTES)
        record_fail("refused", "its heap holds at most 16 GiB");
    if (fixed_bytes != UNKNOWN)
        limit_bytes = (size_t)fixed_bytes / WORD_BYTES * WORD_BYTES;
    base = reserve(limit_bytes);
    /* A block takes at least two words, and is pushed at most once. */
    mark_stack = reserve(limit_bytes / 2);
    grow(fixed_bytes == UNKNOWN ? FIRST_HEAP_BYTES : limit_bytes);
    return NULL;
}

struct heap *backend_attach(void)
{
    return &thread;
}
void backend_detach(struct heap *heap)
{
    heap->root_count = 0;
}
int64_t heap_collections(void)
{
    return collections;
}
int64_t heap_size_bytes(void)
{
    return (int64_t)heap_bytes;
}
int64_t heap_reachable_bytes(void)
{
    return (int64_t)collect();
}
