/* Rows for the table of keys that a SPEC may have. */
#ifndef GCBENCH_ALLOCATORS_KEYS_H
#define GCBENCH_ALLOCATORS_KEYS_H

#include "harness/base/param.h"

/* Every collector's key for a fixed heap. It also takes a multiple of the peak
 * live data, such as 3x. */
#define HEAP_KEY "heap"

#define SIZE_SETTING(key, least, most, text)                                   \
    {                                                                          \
        .name = (key), .type = PARAM_BYTES, .min = (least), .max = (most),     \
        .help = (text)                                                         \
    }
#define COUNT_SETTING(key, least, most, text)                                  \
    {                                                                          \
        .name = (key), .min = (least), .max = (most), .help = (text)           \
    }
#define SWITCH_SETTING(key, text)                                              \
    {                                                                          \
        .name = (key), .type = PARAM_SWITCH, .help = (text)                    \
    }

#define HEAP_SETTING                                                           \
    SIZE_SETTING(                                                              \
        HEAP_KEY, 256 * KIB, 1024 * GIB,                                       \
        "a fixed heap: a size, or a multiple of live data such as 3x")

#endif
