/* Two-Level Segregated Fit, after Masmano, Ripoll, Crespo and Real (2004).
 * Neither call has a loop, so each takes constant time. It takes no lock. */
#ifndef GCBENCH_ALLOCATORS_TLSF_TLSF_H
#define GCBENCH_ALLOCATORS_TLSF_TLSF_H

#include <stddef.h>

enum {
    TLSF_ALIGNMENT = 8,
    TLSF_HEADER_BYTES = 8,      /* Before each block, and at the arena's end. */
    TLSF_LEAST_BLOCK_BYTES = 32 /* With its header. */
};

/* Forgets any earlier arena. `memory` is aligned, and has room for a block and
 * the last header. */
void tlsf_init(void *memory, size_t bytes);

/* NULL only if no free block is a thirty-second larger than is needed. */
void *tlsf_alloc(size_t bytes);
void tlsf_free(void *memory);

#endif
