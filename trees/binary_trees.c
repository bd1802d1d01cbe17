/* binary-trees, by the rules of the Computer Language Benchmarks Game: nodes
 * hold two pointers and nothing else, and every tree is counted by a walk. */
#include <assert.h>

#include "allocators/heap.h"
#include "harness/workload/workload.h"

enum {
    MIN_DEPTH = 4,
    LEAST_MAX_DEPTH = 6,
    MOST_MAX_DEPTH = 29,
    PAIR_BYTES_64 = 16
};

struct binary_trees_config {
    uint64_t depth;
};

struct pair {
    struct pair *left, *right;
};

struct binary_trees_state {
    struct pair *long_lived;
    uint64_t check_sum, expected_sum;
};

static uint64_t pairs_in(uint64_t depth)
{
    return (UINT64_C(2) << depth) - 1;
}

static ALWAYS_INLINE struct pair *pair_alloc(struct heap *heap)
{
    return heap_alloc_object(heap, sizeof(struct pair), 2);
}

static ALWAYS_INLINE struct pair *leaf_new(struct heap *heap)
{
    struct pair *leaf = pair_alloc(heap);
    *leaf = (struct pair){NULL, NULL};
    return leaf;
}

/* These three need a depth of 1 or more. */
static NOINLINE struct pair *build(struct heap *heap, uint64_t depth)
{
    struct pair *left = depth > 1 ? build(heap, depth - 1) : leaf_new(heap);
    HEAP_ROOT(heap, left);
    struct pair *right = depth > 1 ? build(heap, depth - 1) : leaf_new(heap);
    HEAP_ROOT(heap, right);
    struct pair *pair = pair_alloc(heap);
    pair->left = left;
    pair->right = right;
    return pair;
}

static uint64_t count(const struct pair *pair)
{
    return 1 + (pair->left->left ? count(pair->left) : 1) +
           (pair->right->left ? count(pair->right) : 1);
}

static void release(struct heap *heap, struct pair *pair)
{
    if (!HEAP_NEEDS_RELEASE)
        return;
    if (pair->left->left) {
        release(heap, pair->left);
        release(heap, pair->right);
    } else {
        heap_release(heap, pair->left, sizeof *pair);
        heap_release(heap, pair->right, sizeof *pair);
    }
    heap_release(heap, pair, sizeof *pair);
}

static void end_phase(struct mutator *self, struct phase *phase, uint64_t depth,
                      uint64_t trees, uint64_t check)
{
    struct binary_trees_state *state = self->state;
    phase->depth = (int64_t)depth;
    phase->trees = (int64_t)trees;
    phase->check = (int64_t)check;
    state->check_sum += check;
    state->expected_sum += trees * pairs_in(depth);
    self->phase_end(self);
}

static NOINLINE void build_and_drop(struct mutator *self, const char *name,
                                    uint64_t depth, uint64_t trees)
{
    struct phase *phase = self->phase_begin(self, name);
    uint64_t check = 0, bytes = pairs_in(depth) * sizeof(struct pair);
    for (uint64_t i = 0; i < trees; i++) {
        struct pair *tree = build(self->heap, depth);
        check += count(tree);
        release(self->heap, tree);
    }
    ledger_garbage(self->ledger, trees * pairs_in(depth), trees * bytes, bytes);
    end_phase(self, phase, depth, trees, check);
}

static void binary_trees_setup(struct mutator *self)
{
    struct binary_trees_state *state = self->state;
    HEAP_LASTING_ROOT(state->long_lived);
}

static void binary_trees_iterate(struct mutator *self)
{
    uint64_t max_depth =
        ((const struct binary_trees_config *)self->config)->depth;
    assert(max_depth <= MOST_MAX_DEPTH);
    struct binary_trees_state *state = self->state;
    build_and_drop(self, "stretch", max_depth + 1, 1);
    heap_forget_stack();

    self->phase_begin(self, "long-lived-tree")->depth = (int64_t)max_depth;
    state->long_lived = build(self->heap, max_depth);
    ledger_keep(self->ledger, 0, pairs_in(max_depth),
                pairs_in(max_depth) * sizeof(struct pair));
    self->phase_end(self);

    for (uint64_t depth = MIN_DEPTH; depth <= max_depth; depth += 2)
        build_and_drop(self, "trees", depth,
                       UINT64_C(1) << (max_depth - depth + MIN_DEPTH));
    struct phase *phase = self->phase_begin(self, "long-lived-check");
    end_phase(self, phase, max_depth, 1, count(state->long_lived));
}

static bool is_complete(const struct pair *pair, uint64_t depth)
{
    if (!pair || depth == 0)
        return pair && !pair->left && !pair->right;
    return pair->left != pair->right && is_complete(pair->left, depth - 1) &&
           is_complete(pair->right, depth - 1);
}

static const char *binary_trees_verify(struct mutator *self, uint64_t *checksum)
{
    const struct binary_trees_config *config = self->config;
    const struct binary_trees_state *state = self->state;
    *checksum = state->check_sum;
    if (state->check_sum != state->expected_sum)
        return "a short-lived tree";
    return is_complete(state->long_lived, config->depth)
               ? NULL
               : "the long-lived tree";
}

static void binary_trees_teardown(struct mutator *self)
{
    struct binary_trees_state *state = self->state;
    release(self->heap, state->long_lived);
    ledger_drop(self->ledger, 0, self->ledger->live_bytes);
    *state = (struct binary_trees_state){0};
}

static uint64_t binary_trees_peak_live_bytes(const void *config,
                                             uint64_t passes)
{
    (void)passes;
    return pairs_in(((const struct binary_trees_config *)config)->depth + 1) *
           sizeof(struct pair);
}

/* To the nearest doubling: the rules allow nothing finer. */
static void binary_trees_scale(void *untyped, uint64_t live_bytes)
{
    struct binary_trees_config *config = untyped;
    config->depth = LEAST_MAX_DEPTH;
    while (pairs_in(config->depth + 1) * PAIR_BYTES_64 * 7 / 5 < live_bytes)
        config->depth++;
}

static const struct param params[] = {
    {.name = "depth",
     .offset = offsetof(struct binary_trees_config, depth),
     .fallback = "16",
     .min = LEAST_MAX_DEPTH,
     .max = MOST_MAX_DEPTH,
     .help = "the rules' N; the stretch tree is one deeper"},
    {0},
};

const struct workload workload_binary_trees = {
    .name = "binary-trees",
    .summary = "the Benchmarks Game's binary-trees, on one thread",
    .revision = 1,
    .params = params,
    .holders = {"long-lived tree"},
    .state_bytes = sizeof(struct binary_trees_state),
    .iterations = 1,
    .peak_live_bytes = binary_trees_peak_live_bytes,
    .scale = binary_trees_scale,
    .setup = binary_trees_setup,
    .iterate = binary_trees_iterate,
    .reset = binary_trees_teardown,
    .verify = binary_trees_verify,
    .teardown = binary_trees_teardown,
};
