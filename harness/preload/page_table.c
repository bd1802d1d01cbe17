#include "harness/preload/page_table.h"

#include <errno.h>

/* Some runtimes reserve terabytes, or map each piece at a random address. That
 * must not use up the leaves, which the blocks need. */
enum { MOST_LEAVES_FOR_MAPS = 128 };

const char *page_table_is_single_threaded = "";

static struct tracking_leaf *make_leaf(size_t place)
{
    struct tracking_head *head = &TABLES->head;
    int saved_errno = errno;
    uint32_t index = head->leaf_count < TRACKING_MOST_LEAVES
                         ? head->leaf_count++
                         : TRACKING_MOST_LEAVES;
    struct tracking_leaf *leaf = index < TRACKING_MOST_LEAVES
                                     ? tables_map(sizeof *leaf)
                                     : NULL,
                         *first = NULL;
    errno = saved_errno;
    if (!leaf) {
        head->has_lost_count = true;
        return NULL;
    }
    /* If another thread came first, this one stays untouched, and costs
     * nothing. */
    if (!atomic_compare_exchange_strong(&TABLES->leaves[place], &first, leaf))
        return first;
    head->leaf_list[index] = (struct tracking_leaf_link){place, leaf};
    return leaf;
}

static struct tracking_leaf *leaf_of(uintptr_t address)
{
    struct tracking_leaf *leaf = TABLES->leaves[tracking_leaf_place(address)];
    return leaf || TABLES->head.has_lost_count
               ? leaf
               : make_leaf(tracking_leaf_place(address));
}

/* Of `bytes` from `start`, those up to the next multiple of `unit_bytes`. */
static size_t first_piece_bytes(uintptr_t start, size_t bytes,
                                size_t unit_bytes)
{
    return LESSER(bytes, unit_bytes - start % unit_bytes);
}

void page_table_add_anywhere(uintptr_t start, size_t bytes)
{
    for (size_t piece; bytes > 0; start += piece, bytes -= piece) {
        struct tracking_leaf *leaf = leaf_of(start);
        piece = first_piece_bytes(start, bytes, TRACKING_PAGE_BYTES);
        if (leaf)
            page_table_change(&leaf->block_bytes[tracking_page_in_leaf(start)],
                              piece);
    }
}

void page_table_remove_anywhere(uintptr_t start, size_t bytes)
{
    bool was_counted = true;
    for (size_t piece; bytes > 0; start += piece, bytes -= piece) {
        struct tracking_leaf *leaf = leaf_of(start);
        piece = first_piece_bytes(start, bytes, TRACKING_PAGE_BYTES);
        was_counted &=
            leaf && page_table_take(leaf, tracking_page_in_leaf(start), piece);
    }
    if (!was_counted)
        TABLES->head.unseen_frees++;
}

/* A whole chunk is noted once, and only what differs is written, so that a
 * large reservation makes little of the table resident. */
static void set_owner_in_leaf(struct tracking_leaf *leaf, uintptr_t start,
                              size_t bytes, enum page_owner owner)
{
    for (size_t piece; bytes > 0; start += piece, bytes -= piece) {
        piece = first_piece_bytes(start, bytes, TRACKING_CHUNK_BYTES);
        size_t first = tracking_page_in_leaf(start),
               last = tracking_page_in_leaf(start + piece - 1);
        uint8_t each = (uint8_t)owner;
        if (piece == TRACKING_CHUNK_BYTES) {
            leaf->chunk_owners[first / TRACKING_CHUNK_PAGES] = each;
            each = OWNER_UNSET;
        }
        for (size_t page = first; page <= last; page++)
            if (leaf->owners[page] != each)
                leaf->owners[page] = each;
    }
}

void page_table_set_owner(uintptr_t start, size_t bytes, enum page_owner owner)
{
    for (size_t piece; bytes > 0; start += piece, bytes -= piece) {
        size_t place = tracking_leaf_place(start);
        bool may_add = owner != OWNER_UNKNOWN &&
                       TABLES->head.leaf_count < MOST_LEAVES_FOR_MAPS;
        struct tracking_leaf *leaf =
            may_add ? leaf_of(start) : TABLES->leaves[place];
        piece = first_piece_bytes(start, bytes, TRACKING_LEAF_BYTES);
        if (leaf)
            set_owner_in_leaf(leaf, start, piece, owner);
        else if (owner == OWNER_PROGRAM || owner == OWNER_STACK)
            TABLES->has_stray_maps[place] = true;
    }
}
