/* Seeded numbers that are the same on every platform (SplitMix64), and the
 * hash that checksums are made of. Inline, since workloads are timed. */
#ifndef GCBENCH_BASE_RANDOM_H
#define GCBENCH_BASE_RANDOM_H

#include "harness/base/common.h"

struct random {
    uint64_t state;
};

static inline uint64_t random_scramble(uint64_t bits)
{
    bits = (bits ^ (bits >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ (bits >> 27)) * UINT64_C(0x94d049bb133111eb);
    return bits ^ (bits >> 31);
}

static inline uint64_t random_next(struct random *random)
{
    random->state += UINT64_C(0x9e3779b97f4a7c15);
    return random_scramble(random->state);
}

/* Maps 32 random bits to [0, bound), for a bound of at most 2^32. */
static inline uint32_t random_reduce(uint32_t bits, uint64_t bound)
{
    return (uint32_t)((bits * bound) >> 32);
}

static inline uint32_t random_below(struct random *random, uint64_t bound)
{
    return random_reduce((uint32_t)random_next(random), bound);
}

/* Folds `value` into `hash`; the order of values matters. */
static inline uint64_t hash_add(uint64_t hash, uint64_t value)
{
    struct random mixer = {hash ^ value};
    return random_next(&mixer);
}

#endif
