#include "harness/workload/chain.h"

void chain_fill(struct chain *chain, struct heap *heap, struct ledger *ledger,
                struct random *random, uint32_t least_bytes,
                uint64_t total_bytes)
{
    struct chain now = *chain;
    while (now.bytes < total_bytes) {
        uint64_t bits = random_next(random);
        uint32_t bytes =
            least_bytes + random_reduce((uint32_t)(bits >> 32), least_bytes);
        struct link *link = heap_alloc(heap, bytes);
        link->next = now.head;
        link->bytes = bytes;
        link->tag = (uint32_t)bits;
        block_extend(link, 1, bytes, (uint32_t)bits);
        now = (struct chain){link, now.count + 1, now.bytes + bytes,
                             now.tag_sum + (uint32_t)bits};
    }
    ledger_keep(ledger, 0, now.count - chain->count, now.bytes - chain->bytes);
    *chain = now;
}

void chain_thin(struct chain *chain, struct heap *heap, struct ledger *ledger,
                uint64_t keep_one_in, uint32_t salt)
{
    struct chain kept = {0};
    struct link **tail = &kept.head;
    for (struct link *link = chain->head, *next; link; link = next) {
        next = link->next;
        uint32_t draw =
            (uint32_t)random_scramble((uint64_t)salt << 32 | link->tag);
        if (keep_one_in &&
            (kept.count == 0 || random_reduce(draw, keep_one_in) == 0)) {
            *tail = link;
            tail = &link->next;
            kept.count++;
            kept.bytes += link->bytes;
            kept.tag_sum += link->tag;
        } else {
            /* One stale pointer must not keep a whole dead chain alive. */
            link->next = NULL;
            heap_release(heap, link, link->bytes);
        }
    }
    *tail = NULL;
    ledger_drop(ledger, 0, chain->bytes - kept.bytes);
    *chain = kept;
}

bool chain_verify(const struct chain *chain, uint64_t *checksum)
{
    struct chain found = {0};
    for (const struct link *link = chain->head; link; link = link->next) {
        found.bytes += link->bytes;
        found.tag_sum += link->tag;
        if (++found.count > chain->count || link->bytes < CHAIN_MIN_BYTES ||
            found.bytes > chain->bytes ||
            !block_marks_intact(link, link->bytes, link->tag))
            return false;
    }
    *checksum = hash_add(hash_add(*checksum, found.bytes), found.tag_sum);
    return found.count == chain->count && found.bytes == chain->bytes &&
           found.tag_sum == chain->tag_sum;
}
