/* A hash table from 64-bit keys to 32-bit numbers, for the millions of
 * addresses in a trace. Nothing is ever removed. */
#ifndef GCBENCH_TRACE_NUMBER_MAP_H
#define GCBENCH_TRACE_NUMBER_MAP_H

#include "harness/base/memory.h"
#include "harness/base/random.h"

struct number_entry {
    uint64_t key;
    uint32_t value;
    bool used;
};

/* Starts zeroed; the caller frees `entries`. */
struct number_map {
    struct number_entry *entries;
    size_t capacity, count;
};

/* The value for `key`, which is 0 at first. Valid until the next call. */
uint32_t *number_map_at(struct number_map *map, uint64_t key);

#endif
