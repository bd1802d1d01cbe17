/* TLSF against a model that only lists the live blocks. */
#include "allocators/tlsf/tlsf.h"
#include "harness/base/random.h"
#include "tests/unit/unit.h"

enum { ARENA_BYTES = 256 << 10, MOST_BLOCKS = 512, STEPS = 20000, SEEDS = 10 };

static uint64_t arena[ARENA_BYTES / sizeof(uint64_t)];

/* In order of address. */
struct model {
    struct {
        size_t offset, bytes;
        unsigned char fill;
    } blocks[MOST_BLOCKS];
    size_t count;
};

static size_t largest_gap_bytes(const struct model *model)
{
    size_t largest = 0, end = 0;
    for (size_t i = 0; i < model->count; i++) {
        largest = GREATER(largest, model->blocks[i].offset - end);
        end = model->blocks[i].offset + model->blocks[i].bytes;
    }
    return GREATER(largest, ARENA_BYTES - end);
}

/* Returns whether it was refused. */
static bool allocate(struct model *model, size_t bytes, unsigned char fill)
{
    /* A gap also holds two headers, and what rounded up the blocks on each
     * side. */
    enum { MOST_OVERHEAD_BYTES = 3 * TLSF_LEAST_BLOCK_BYTES };
    char *block = tlsf_alloc(bytes);
    if (!block) {
        assert_in_range(largest_gap_bytes(model), 0,
                        bytes + bytes / 32 + MOST_OVERHEAD_BYTES);
        return true;
    }
    size_t offset = (size_t)(block - (char *)arena), at = model->count++;
    assert_int_equal(offset % 8, 0);
    assert_in_range(offset, 0, ARENA_BYTES - bytes);
    for (; at > 0 && model->blocks[at - 1].offset > offset; at--)
        model->blocks[at] = model->blocks[at - 1];
    model->blocks[at].offset = offset;
    model->blocks[at].bytes = bytes;
    model->blocks[at].fill = fill;
    assert_true(at == 0 ||
                model->blocks[at - 1].offset + model->blocks[at - 1].bytes <=
                    offset);
    assert_true(at + 1 == model->count ||
                offset + bytes <= model->blocks[at + 1].offset);
    memset(block, fill, bytes);
    return false;
}

static void release(struct model *model, size_t at)
{
    unsigned char *block = (unsigned char *)arena + model->blocks[at].offset;
    assert_int_equal(*block, model->blocks[at].fill);
    assert_memory_equal(block, block + 1, model->blocks[at].bytes - 1);
    tlsf_free(block);
    for (model->count--; at < model->count; at++)
        model->blocks[at] = model->blocks[at + 1];
}

static void blocks_keep_apart_and_none_is_refused_that_fits(void **unused)
{
    (void)unused;
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        struct random random = {seed};
        struct model model = {0};
        size_t refusals = 0;
        memset(arena, 0xff, sizeof arena);
        tlsf_init(arena, sizeof arena);
        for (int step = 0; step < STEPS; step++) {
            if (model.count == MOST_BLOCKS ||
                (model.count > 0 && random_below(&random, 100) < 45))
                release(&model, random_below(&random, model.count));
            else
                refusals += allocate(
                    &model,
                    1 + random_below(&random, 2U << random_below(&random, 15)),
                    (unsigned char)step);
        }
        assert_true(refusals > 0);
        while (model.count > 0)
            release(&model, random_below(&random, model.count));
        assert_false(allocate(&model, (size_t)ARENA_BYTES / 32 * 31, 0));
    }
}

static void sizes_that_would_wrap_are_refused(void **unused)
{
    (void)unused;
    tlsf_init(arena, sizeof arena);
    for (size_t below = 0; below < 64; below++) {
        assert_null(tlsf_alloc(SIZE_MAX - below));
        assert_null(tlsf_alloc(SIZE_MAX / 2 - below));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(blocks_keep_apart_and_none_is_refused_that_fits),
        cmocka_unit_test(sizes_that_would_wrap_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
