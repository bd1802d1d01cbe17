/* Complete binary trees, built top-down or bottom-up. Every node records its
 * place, so that one damaged or handed out twice is noticed. */
#ifndef GCBENCH_TREES_TREE_H
#define GCBENCH_TREES_TREE_H

#include "allocators/heap.h"

#define TREE_MAX_DEPTH 30

struct node {
    struct node *left, *right;
    uint32_t depth; /* Of the subtree: 0 for a leaf. */
    uint32_t label; /* Its children have twice this, and one more. */
};

static inline uint64_t tree_nodes(uint64_t depth)
{
    return (UINT64_C(2) << depth) - 1;
}

static inline uint64_t tree_bytes(uint64_t depth)
{
    return tree_nodes(depth) * sizeof(struct node);
}

/* As on a 64-bit machine: --live must choose the same work on every one. */
static inline uint64_t tree_bytes_64(uint64_t depth)
{
    return tree_nodes(depth) * 24;
}

static ALWAYS_INLINE struct node *tree_alloc_node(struct heap *heap)
{
    return heap_alloc_object(heap, sizeof(struct node), 2);
}

typedef struct node *tree_builder(struct heap *heap, uint32_t depth,
                                  uint32_t label);

/* Populate: a node gets both its children, and then each child in turn. */
tree_builder tree_top_down;

/* MakeTree: both subtrees, and then their parent. */
tree_builder tree_bottom_up;

/* The same, allocating and dropping one more node after each that is kept. */
tree_builder tree_top_down_with_holes, tree_bottom_up_with_holes;

/* Releases in post-order. */
void tree_release_nodes(struct heap *heap, struct node *root);

/* Under a collector, this is nothing at all. */
static ALWAYS_INLINE void tree_release(struct heap *heap, struct node *root)
{
    if (HEAP_NEEDS_RELEASE)
        tree_release_nodes(heap, root);
}

/* True if every node is as it was built. Adds what it read to `*sum`. */
bool tree_verify(const struct node *root, uint32_t depth, uint32_t label,
                 uint64_t *sum);

#endif
