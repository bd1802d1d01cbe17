/* What the fast paths and the collector share. */
#ifndef GCBENCH_ALLOCATORS_COPYING_LAYOUT_H
#define GCBENCH_ALLOCATORS_COPYING_LAYOUT_H

#include "harness/base/common.h"

/* In front of each block. Once the block has moved, `words` is 0, and the
 * block's first word is its new address. */
struct header {
    uint32_t words; /* Of 8 bytes, the header's own included. */
    uint32_t references;
};

struct heap {
    char *cursor, *limit; /* Where new blocks go. */
    void ***next_root;    /* The top of the stack of scoped roots. */
    uintptr_t nursery_start, nursery_bytes;
};

#endif
