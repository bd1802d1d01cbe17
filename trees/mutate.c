/* Keeps a large tree, and replaces some of its subtrees in every cycle, so that
 * old nodes come to point to young ones, amid garbage of mixed sizes.
 *
 * The spine's nodes are numbered from 1, the children of i being 2i and 2i + 1.
 * Numbers from `subtrees` on are the subtrees that are replaced. */
#include "harness/workload/block.h"
#include "harness/workload/workload.h"
#include "trees/tree.h"

enum { SPINE_DEPTH_MARK = 99 };

struct mutate_config {
    uint64_t subtrees, tree_depth, share_percent, cycles, garbage;
};

struct mutate_state {
    struct node *root;
    struct random random;
    uint32_t label_sum; /* Of the subtrees' roots. */
};

static struct node *new_subtree(struct mutator *self)
{
    const struct mutate_config *config = self->config;
    struct mutate_state *state = self->state;
    uint32_t label = (uint32_t)random_next(&state->random);
    state->label_sum += label;
    ledger_keep(self->ledger, 0, tree_nodes(config->tree_depth),
                tree_bytes(config->tree_depth));
    return tree_bottom_up(self->heap, (uint32_t)config->tree_depth, label);
}

static struct node *build(struct mutator *self, uint64_t number)
{
    if (number >= ((const struct mutate_config *)self->config)->subtrees)
        return new_subtree(self);
    struct node *left = build(self, 2 * number);
    HEAP_ROOT(self->heap, left);
    struct node *right = build(self, 2 * number + 1);
    HEAP_ROOT(self->heap, right);
    struct node *node = tree_alloc_node(self->heap);
    *node = (struct node){left, right, SPINE_DEPTH_MARK, (uint32_t)number};
    ledger_keep(self->ledger, 0, 1, sizeof *node);
    return node;
}

static void mutate_setup(struct mutator *self)
{
    struct mutate_state *state = self->state;
    state->random.state = self->seed;
    HEAP_LASTING_ROOT(state->root);
    state->root = build(self, 1);
}

static NOINLINE void replace_subtree(struct mutator *self, uint64_t number)
{
    const struct mutate_config *config = self->config;
    struct mutate_state *state = self->state;
    struct node *fresh = new_subtree(self);
    struct node *parent = state->root;
    for (int bit = 62 - __builtin_clzll(number); bit > 0; bit--)
        parent = number >> bit & 1 ? parent->right : parent->left;
    struct node **link = number & 1 ? &parent->right : &parent->left;
    struct node *old = *link;
    HEAP_STORE(self->heap, parent, *link, fresh);
    state->label_sum -= old->label;
    tree_release(self->heap, old);
    ledger_drop(self->ledger, 0, tree_bytes(config->tree_depth));
}

static void make_garbage(struct mutator *self, uint64_t blocks)
{
    struct mutate_state *state = self->state;
    for (; blocks > 0; blocks--) {
        uint32_t bits = (uint32_t)random_next(&state->random);
        size_t bytes = block_mixed_bytes(bits | 1U << 7); /* Below 4 KiB. */
        heap_release(self->heap, block_new(self->heap, bytes, bits), bytes);
        ledger_garbage(self->ledger, 1, bytes, bytes);
    }
}

static void mutate_iterate(struct mutator *self)
{
    const struct mutate_config *config = self->config;
    struct mutate_state *state = self->state;
    uint64_t each_cycle = (config->subtrees * config->share_percent + 99) / 100;
    for (uint64_t left = config->cycles * each_cycle; left > 0; left--) {
        replace_subtree(self,
                        config->subtrees +
                            random_below(&state->random, config->subtrees));
        make_garbage(self, config->garbage);
    }
}

static bool verify_node(const struct mutate_config *config,
                        const struct node *node, uint64_t number,
                        uint32_t *label_sum, uint64_t *sum)
{
    if (!node)
        return false;
    if (number >= config->subtrees) {
        *label_sum += node->label;
        return tree_verify(node, (uint32_t)config->tree_depth, node->label,
                           sum);
    }
    return node->depth == SPINE_DEPTH_MARK && node->label == number &&
           verify_node(config, node->left, 2 * number, label_sum, sum) &&
           verify_node(config, node->right, 2 * number + 1, label_sum, sum);
}

static const char *mutate_verify(struct mutator *self, uint64_t *checksum)
{
    const struct mutate_state *state = self->state;
    uint32_t label_sum = 0;
    return verify_node(self->config, state->root, 1, &label_sum, checksum) &&
                   label_sum == state->label_sum
               ? NULL
               : "the tree";
}

static void release_node(struct mutator *self, struct node *node,
                         uint64_t number)
{
    if (number >= ((const struct mutate_config *)self->config)->subtrees) {
        tree_release(self->heap, node);
        return;
    }
    release_node(self, node->left, 2 * number);
    release_node(self, node->right, 2 * number + 1);
    heap_release(self->heap, node, sizeof *node);
}

static void mutate_teardown(struct mutator *self)
{
    struct mutate_state *state = self->state;
    release_node(self, state->root, 1);
    state->root = NULL;
}

static uint64_t mutate_peak_live_bytes(const void *untyped, uint64_t passes)
{
    (void)passes;
    const struct mutate_config *config = untyped;
    return (config->subtrees + 1) *
           (tree_bytes(config->tree_depth) + sizeof(struct node));
}

static void mutate_scale(void *untyped, uint64_t live_bytes)
{
    struct mutate_config *config = untyped;
    config->subtrees =
        live_bytes / (tree_bytes_64(config->tree_depth) + tree_bytes_64(0));
}

static const struct param params[] = {
    {.name = "subtrees",
     .offset = offsetof(struct mutate_config, subtrees),
     .fallback = "4096",
     .min = 2,
     .max = 1 << 30,
     .help = "small trees that the large one is made of"},
    {.name = "tree-depth",
     .offset = offsetof(struct mutate_config, tree_depth),
     .fallback = "6",
     .max = 20,
     .help = "depth of each small tree"},
    {.name = "share",
     .offset = offsetof(struct mutate_config, share_percent),
     .fallback = "10",
     .min = 1,
     .max = 100,
     .help = "percent of the subtrees replaced in a cycle"},
    {.name = "cycles",
     .offset = offsetof(struct mutate_config, cycles),
     .fallback = "40",
     .min = 1,
     .max = 1000000,
     .help = "cycles in one pass"},
    {.name = "garbage",
     .offset = offsetof(struct mutate_config, garbage),
     .fallback = "32",
     .max = 1 << 20,
     .help = "short-lived blocks for each replacement"},
    {0},
};

const struct workload workload_mutate = {
    .name = "mutate",
    .summary = "replace subtrees of a large tree, amid garbage of mixed sizes",
    .revision = 1,
    .params = params,
    .holders = {"tree"},
    .state_bytes = sizeof(struct mutate_state),
    .warmup = 1,
    .iterations = 3,
    .peak_live_bytes = mutate_peak_live_bytes,
    .scale = mutate_scale,
    .setup = mutate_setup,
    .iterate = mutate_iterate,
    .verify = mutate_verify,
    .teardown = mutate_teardown,
};
