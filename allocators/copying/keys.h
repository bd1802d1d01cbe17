/* The keys of copying's SPEC, and what tune tries. */
#ifndef GCBENCH_ALLOCATORS_COPYING_KEYS_H
#define GCBENCH_ALLOCATORS_COPYING_KEYS_H

#include "allocators/keys.h"

#define HEAP_KEYS                                                              \
    HEAP_SETTING,                                                              \
        SIZE_SETTING(                                                          \
            "nursery", 0, 512 * GIB,                                           \
            "the part of the heap for new blocks; 0 for a plain semispace"),   \
        COUNT_SETTING(                                                         \
            "stress", 1, 1 << 30,                                              \
            "collect every N allocations, and check for stale references")

#define HEAP_TUNING ":nursery=1M", ":nursery=8M", ":nursery=0"

#endif
