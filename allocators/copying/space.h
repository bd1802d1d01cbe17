/* A stretch of memory that is filled from its start, block after block. */
#ifndef GCBENCH_ALLOCATORS_COPYING_SPACE_H
#define GCBENCH_ALLOCATORS_COPYING_SPACE_H

#include "allocators/copying/layout.h"
#include "harness/base/pages.h"

struct space {
    char *start, *free, *end;
    size_t mapped_bytes;
};

static inline struct space space_new(size_t bytes)
{
    char *start = pages_map_with(bytes, MAP_NORESERVE);
    return (struct space){start, start, start + bytes, bytes};
}

static inline size_t space_used_bytes(const struct space *space)
{
    return (size_t)(space->free - space->start);
}

static inline size_t space_room_bytes(const struct space *space)
{
    return (size_t)(space->end - space->free);
}

static inline bool space_holds(const struct space *space, const void *block)
{
    return (uintptr_t)block - (uintptr_t)space->start < space_used_bytes(space);
}

/* Calls `visit` on each reference in the blocks from `from` on, also in blocks
 * that it adds meanwhile. */
static ALWAYS_INLINE void space_visit(const struct space *space, char *from,
                                      void (*visit)(void **slot))
{
    while (from < space->free) {
        struct header *header = (void *)from;
        void **slots = (void *)(header + 1);
        for (uint32_t i = 0; i < header->references; i++)
            visit(&slots[i]);
        from += 8 * (size_t)header->words;
    }
}

#endif
