#include "allocators/tlsf/tlsf.h"

#include <string.h>

#include "harness/base/common.h"

/* The first level is a size's power of two, and the second cuts that into equal
 * parts. Level 0 has all the sizes that are too small to be cut so finely. */
enum {
    PART_BITS = 5,
    PARTS = 1 << PART_BITS,
    SMALL_BITS = PART_BITS + 3,
    LEVELS = 8 * sizeof(size_t) - SMALL_BITS + 1
};

/* In the low bits of a header. */
enum { IS_FREE = 1, FOLLOWS_FREE = 2 };

/* A free block has the links, and repeats its size in its last word, so that
 * the block after it can find it. No two free blocks touch. */
struct block {
    uint64_t header;
    struct block *next, *previous;
};

struct class
{
    unsigned level, part;
};

static struct {
    uint64_t levels; /* A bit for each that has a free block. */
    uint32_t parts[LEVELS];
    struct block *lists[LEVELS][PARTS];
} free_blocks;

static size_t bytes_of(const struct block *block)
{
    return (size_t)(block->header & ~(uint64_t)(IS_FREE | FOLLOWS_FREE));
}

static struct block *block_at(void *start, size_t offset_bytes)
{
    return (void *)((char *)start + offset_bytes);
}

static unsigned highest_bit(size_t bytes)
{
    return 63 - (unsigned)__builtin_clzll(bytes);
}

static struct class class_of(size_t bytes)
{
    if (bytes < 1 << SMALL_BITS)
        return (struct class){0, (unsigned)bytes / TLSF_ALIGNMENT};
    unsigned bit = highest_bit(bytes);
    return (struct class){bit - SMALL_BITS + 1,
                          (unsigned)(bytes >> (bit - PART_BITS)) - PARTS};
}

static void add_free(struct block *block, size_t bytes)
{
    struct class class = class_of(bytes);
    struct block **list = &free_blocks.lists[class.level][class.part],
                 *after = block_at(block, bytes);
    *block = (struct block){bytes | IS_FREE, *list, NULL};
    if (*list)
        (*list)->previous = block;
    *list = block;
    free_blocks.levels |= UINT64_C(1) << class.level;
    free_blocks.parts[class.level] |= UINT32_C(1) << class.part;
    (&after->header)[-1] = bytes;
    after->header |= FOLLOWS_FREE;
}

/* Returns its size. */
static size_t remove_free(const struct block *block)
{
    struct class class = class_of(bytes_of(block));
    struct block **list = &free_blocks.lists[class.level][class.part];
    *(block->previous ? &block->previous->next : list) = block->next;
    if (block->next)
        block->next->previous = block->previous;
    if (!*list)
        free_blocks.parts[class.level] &= ~(UINT32_C(1) << class.part);
    if (!free_blocks.parts[class.level])
        free_blocks.levels &= ~(UINT64_C(1) << class.level);
    return bytes_of(block);
}

/* The size is rounded up to the start of a class, so that any block of that
 * class will do. */
static struct block *find_free(size_t bytes)
{
    if (bytes >= 1 << SMALL_BITS)
        bytes += ((size_t)1 << (highest_bit(bytes) - PART_BITS)) - 1;
    struct class class = class_of(bytes);
    uint32_t parts = free_blocks.parts[class.level] & UINT32_MAX << class.part;
    if (!parts) {
        uint64_t levels = free_blocks.levels & UINT64_MAX << (class.level + 1);
        if (!levels)
            return NULL;
        class.level = (unsigned)__builtin_ctzll(levels);
        parts = free_blocks.parts[class.level];
    }
    return free_blocks.lists[class.level][__builtin_ctz(parts)];
}

void tlsf_init(void *memory, size_t bytes)
{
    memset(&free_blocks, 0, sizeof free_blocks);
    size_t free_bytes =
        bytes / TLSF_ALIGNMENT * TLSF_ALIGNMENT - TLSF_HEADER_BYTES;
    memset((char *)memory + free_bytes, 0, TLSF_HEADER_BYTES);
    add_free(memory, free_bytes);
}

void *tlsf_alloc(size_t bytes)
{
    if (bytes > SIZE_MAX / 2)
        return NULL;
    bytes =
        GREATER((bytes + TLSF_ALIGNMENT - 1) / TLSF_ALIGNMENT * TLSF_ALIGNMENT +
                    TLSF_HEADER_BYTES,
                TLSF_LEAST_BLOCK_BYTES);
    struct block *block = find_free(bytes);
    if (!block)
        return NULL;
    size_t spare_bytes = remove_free(block) - bytes;
    if (spare_bytes >= TLSF_LEAST_BLOCK_BYTES) {
        add_free(block_at(block, bytes), spare_bytes);
    } else {
        bytes += spare_bytes;
        block_at(block, bytes)->header &= ~(uint64_t)FOLLOWS_FREE;
    }
    block->header = bytes;
    return block_at(block, TLSF_HEADER_BYTES);
}

void tlsf_free(void *memory)
{
    struct block *block = (void *)((char *)memory - TLSF_HEADER_BYTES);
    size_t bytes = bytes_of(block);
    const struct block *after = block_at(block, bytes);
    if (after->header & IS_FREE)
        bytes += remove_free(after);
    if (block->header & FOLLOWS_FREE) {
        block = (void *)((char *)block - (size_t)(&block->header)[-1]);
        bytes += remove_free(block);
    }
    add_free(block, bytes);
}
