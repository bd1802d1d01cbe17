#include "harness/base/memory.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void *memory_checked(void *block)
{
    if (!block) {
        fputs("gcbench: the driver ran out of memory\n", stderr);
        _Exit(3);
    }
    return block;
}

void *memory_new(size_t count, size_t item_bytes)
{
    return memory_checked(calloc(GREATER(count, 1), item_bytes));
}

void *memory_grow(void *items, size_t count, size_t item_bytes)
{
    /* The capacity is implicit: the count, rounded up to a power of two. */
    if ((count & (count - 1)) == 0)
        items = memory_checked(
            reallocarray(items, count ? 2 * count : 1, item_bytes));
    memset((char *)items + count * item_bytes, 0, item_bytes);
    return items;
}
