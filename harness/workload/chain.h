/* Stamped blocks that link to each other, so that a large set of them needs no
 * table, which would count as memory without being the allocator's. */
#ifndef GCBENCH_WORKLOAD_CHAIN_H
#define GCBENCH_WORKLOAD_CHAIN_H

#include "harness/base/random.h"
#include "harness/workload/block.h"
#include "harness/workload/ledger.h"

enum { CHAIN_MIN_BYTES = 24 };

struct link {
    struct link *next;
    uint32_t bytes, tag;
};

/* Lives in a root block. The totals are what verification expects to find. */
struct chain {
    struct link *head;
    uint64_t count, bytes, tag_sum;
};

/* Adds blocks from `least_bytes` to twice that, until the chain holds
 * `total_bytes`. The newest comes first. */
void chain_fill(struct chain *chain, struct heap *heap, struct ledger *ledger,
                struct random *random, uint32_t least_bytes,
                uint64_t total_bytes);

/* Keeps the newest block, and one in `keep_one_in` of the others, chosen by
 * their random tags and `salt`. With 0, it keeps none at all. */
void chain_thin(struct chain *chain, struct heap *heap, struct ledger *ledger,
                uint64_t keep_one_in, uint32_t salt);

/* Adds to `*checksum`. */
bool chain_verify(const struct chain *chain, uint64_t *checksum);

#endif
