/* Each of these has a bug on purpose, and returns only if the malloc lets it
 * pass. */
#include "harness/checker/lists.h"

enum { BLOCK_BYTES = 48, BLOCKS = 64, REUSES = 20000 };

/* Its neighbours are in use. */
static void **make_blocks(void)
{
    static void *blocks[BLOCKS];
    for (size_t i = 0; i < BLOCKS; i++)
        blocks[i] =
            memset(check_given(malloc(BLOCK_BYTES), "malloc", BLOCK_BYTES), 0,
                   BLOCK_BYTES);
    return blocks;
}

/* A malloc may notice only when it next deals with the block. */
static void carry_on(void **blocks)
{
    check_doing("afterwards");
    static void *more[REUSES];
    for (size_t i = 0; i < BLOCKS; i++)
        free(blocks[i]);
    for (size_t i = 0; i < REUSES; i++)
        more[i] = malloc(BLOCK_BYTES);
    for (size_t i = 0; i < REUSES; i++)
        free(check_opaque(more[i]));
}

/* Takes one out of the list, so that it is not freed with the rest. */
static char *take_one(void **blocks)
{
    char *block = blocks[BLOCKS / 2];
    blocks[BLOCKS / 2] = NULL;
    return block;
}

static void free_twice(void)
{
    void **blocks = make_blocks();
    char *block = take_one(blocks);
    free(check_opaque(block));
    free(check_opaque(block));
    carry_on(blocks);
}

static void free_interior(void)
{
    void **blocks = make_blocks();
    free(check_opaque(take_one(blocks) + 16));
    carry_on(blocks);
}

static void write_past_end(void)
{
    void **blocks = make_blocks();
    check_doing("at the write");
    memset(check_opaque(blocks[BLOCKS / 2]), 'x',
           check_opaque_size(BLOCK_BYTES + 32));
    carry_on(blocks);
}

static void write_after_free(void)
{
    void **blocks = make_blocks();
    char *block = take_one(blocks);
    free(check_opaque(block));
    check_doing("at the write");
    memset(check_opaque(block), 'x', BLOCK_BYTES);
    carry_on(blocks);
}

const struct check hardening_checks[] = {
    {"double-free", "A small block is freed twice.", free_twice},
    {"bad-free", "A pointer into the middle of a block is freed.",
     free_interior},
    {"overflow", "32 bytes are written past the end of a small block.",
     write_past_end},
    {"write-after-free", "A small block is written after it was freed.",
     write_after_free},
    {0},
};
