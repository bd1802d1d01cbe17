/* Blocks of any size that can be checked later. A block is stamped at its
 * start, at its end and once in every page: enough to make it resident and to
 * show an overlap, without timing memset. */
#ifndef GCBENCH_WORKLOAD_BLOCK_H
#define GCBENCH_WORKLOAD_BLOCK_H

#include "allocators/heap.h"

enum { BLOCK_PAGE_BYTES = 4096, BLOCK_MIN_BYTES = 16 };

static inline uint8_t block_mark(uint32_t tag, size_t offset)
{
    return (uint8_t)(tag + offset / BLOCK_PAGE_BYTES);
}

/* Stamps the pages that start in [from, bytes), and the last byte. */
static inline void block_extend(void *block, size_t from, size_t bytes,
                                uint32_t tag)
{
    uint8_t *data = block;
    size_t first = (from + BLOCK_PAGE_BYTES - 1) / BLOCK_PAGE_BYTES;
    for (size_t at = first * BLOCK_PAGE_BYTES; at < bytes;
         at += BLOCK_PAGE_BYTES)
        data[at] = block_mark(tag, at);
    data[bytes - 1] = block_mark(tag, bytes - 1);
}

/* A pointer-free block of at least BLOCK_MIN_BYTES. */
static inline void *block_new(struct heap *heap, size_t bytes, uint32_t tag)
{
    uint32_t *block = heap_alloc_data(heap, bytes);
    *block = tag;
    block_extend(block, 1, bytes, tag);
    return block;
}

static inline bool block_marks_intact(const void *block, size_t bytes,
                                      uint32_t tag)
{
    const uint8_t *data = block;
    for (size_t at = BLOCK_PAGE_BYTES; at < bytes; at += BLOCK_PAGE_BYTES)
        if (data[at] != block_mark(tag, at))
            return false;
    return data[bytes - 1] == block_mark(tag, bytes - 1);
}

static inline bool block_intact(const void *block, size_t bytes, uint32_t tag)
{
    return *(const uint32_t *)block == tag &&
           block_marks_intact(block, bytes, tag);
}

/* From 16 bytes to 16 KiB, each doubling half as likely as the one before:
 * three in four are below 64 bytes, and the mean is about 130. */
static inline size_t block_mixed_bytes(uint32_t random_bits)
{
    size_t least = (size_t)BLOCK_MIN_BYTES
                   << __builtin_ctz(random_bits | 1U << 9);
    return least + (least * (random_bits >> 16) >> 16);
}

#endif
