/* Heap memory for the driver. Running out ends the process with a message.
 * Workers must not call these: their malloc is the one under test. */
#ifndef GCBENCH_BASE_MEMORY_H
#define GCBENCH_BASE_MEMORY_H

#include "harness/base/common.h"

/* `count` zeroed items; never NULL. */
void *memory_new(size_t count, size_t item_bytes)
    __attribute__((returns_nonnull));

/* Returns `block` unless it is NULL. */
void *memory_checked(void *block) __attribute__((returns_nonnull));

/* Makes room for one more zeroed item in a list that only ever grew by this
 * function, and returns the list. */
void *memory_grow(void *items, size_t count, size_t item_bytes)
    __attribute__((returns_nonnull));

/* Adds a zeroed item and gives its address. Earlier items may move. */
#define APPEND(items, count)                                                   \
    ((items) = memory_grow((items), (count), sizeof(__typeof__(*(items)))),    \
     &(items)[(count)++])

#endif
