/* The slowest of each stretch of a thread's calls, in a fixed space. Stretches
 * have one length, a power of two, which doubles whenever they run out. */
#ifndef GCBENCH_BASE_STRETCHES_H
#define GCBENCH_BASE_STRETCHES_H

#include "harness/base/common.h"

enum { STRETCH_COUNT = 1 << 14 };

struct slow_call {
    uint32_t ns;
    uint32_t place; /* The low bits of its number among the thread's calls. */
};

struct stretches {
    uint64_t calls;
    unsigned length_bits;
    struct slow_call slowest[STRETCH_COUNT];
};

static inline void slow_call_keep_slower(struct slow_call *kept,
                                         struct slow_call other)
{
    if (other.ns > kept->ns)
        *kept = other;
}

static inline void stretches_lengthen(struct stretches *all)
{
    for (size_t i = 0; i < STRETCH_COUNT; i++) {
        struct slow_call call = all->slowest[i];
        all->slowest[i] = (struct slow_call){0};
        slow_call_keep_slower(&all->slowest[i / 2], call);
    }
    all->length_bits++;
}

static inline void stretches_add(struct stretches *all, int64_t ns)
{
    if (UNLIKELY(all->calls >> all->length_bits == STRETCH_COUNT))
        stretches_lengthen(all);
    slow_call_keep_slower(&all->slowest[all->calls >> all->length_bits],
                          (struct slow_call){(uint32_t)LESSER(ns, UINT32_MAX),
                                             (uint32_t)all->calls});
    all->calls++;
}

#endif
