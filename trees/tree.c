#include "trees/tree.h"

/* The recursive builders are NOINLINE because a compiler that inlines one into
 * itself makes larger frames, whose stale slots keep dead subtrees alive and
 * change how often a conservative collector runs. They are static so that a
 * backend with no use for `heap` does not pay for passing it. The lowest
 * two levels, which hold three nodes in four, are built without a call, so
 * that the time is the allocator's and not the recursion's. */

/* Completes the newest block. */
static ALWAYS_INLINE struct node *
node_fill(struct heap *heap, struct node *node, struct node *left,
          struct node *right, uint32_t depth, uint32_t label, bool holes)
{
    node->left = left;
    node->right = right;
    node->depth = depth;
    node->label = label;
    if (holes) {
        HEAP_ROOT(heap, node);
        heap_release(heap, heap_alloc_object(heap, sizeof *node, 0),
                     sizeof *node);
    }
    return node;
}

static ALWAYS_INLINE struct node *
childless_new(struct heap *heap, uint32_t depth, uint32_t label, bool holes)
{
    return node_fill(heap, tree_alloc_node(heap), NULL, NULL, depth, label,
                     holes);
}

static ALWAYS_INLINE void add_children(struct heap *heap, struct node *node,
                                       uint32_t depth, uint32_t label,
                                       bool holes)
{
    HEAP_ROOT(heap, node);
    HEAP_STORE(heap, node, node->left,
               childless_new(heap, depth - 1, 2 * label, holes));
    HEAP_STORE(heap, node, node->right,
               childless_new(heap, depth - 1, 2 * label + 1, holes));
}

static ALWAYS_INLINE void
populate_with(void (*recurse)(struct heap *, struct node *, uint32_t, uint32_t),
              struct heap *heap, struct node *node, uint32_t depth,
              uint32_t label, bool holes)
{
    HEAP_ROOT(heap, node);
    add_children(heap, node, depth, label, holes);
    if (depth == 2) {
        add_children(heap, node->left, 1, 2 * label, holes);
        add_children(heap, node->right, 1, 2 * label + 1, holes);
    } else if (depth > 2) {
        recurse(heap, node->left, depth - 1, 2 * label);
        recurse(heap, node->right, depth - 1, 2 * label + 1);
    }
}

static NOINLINE void populate(struct heap *heap, struct node *node,
                              uint32_t depth, uint32_t label)
{
    populate_with(populate, heap, node, depth, label, false);
}

static NOINLINE void populate_with_holes(struct heap *heap, struct node *node,
                                         uint32_t depth, uint32_t label)
{
    populate_with(populate_with_holes, heap, node, depth, label, true);
}

struct node *tree_top_down(struct heap *heap, uint32_t depth, uint32_t label)
{
    struct node *root = childless_new(heap, depth, label, false);
    HEAP_ROOT(heap, root);
    if (depth > 0)
        populate(heap, root, depth, label);
    return root;
}

struct node *tree_top_down_with_holes(struct heap *heap, uint32_t depth,
                                      uint32_t label)
{
    struct node *root = childless_new(heap, depth, label, true);
    HEAP_ROOT(heap, root);
    if (depth > 0)
        populate_with_holes(heap, root, depth, label);
    return root;
}

static ALWAYS_INLINE struct node *make_child(tree_builder *recurse,
                                             struct heap *heap, uint32_t depth,
                                             uint32_t label, bool holes)
{
    if (depth > 1)
        return recurse(heap, depth, label);
    struct node *left = depth ? childless_new(heap, 0, 2 * label, holes) : NULL;
    HEAP_ROOT(heap, left);
    struct node *right =
        depth ? childless_new(heap, 0, 2 * label + 1, holes) : NULL;
    HEAP_ROOT(heap, right);
    struct node *node = tree_alloc_node(heap);
    return node_fill(heap, node, left, right, depth, label, holes);
}

static ALWAYS_INLINE struct node *make_with(tree_builder *recurse,
                                            struct heap *heap, uint32_t depth,
                                            uint32_t label, bool holes)
{
    struct node *left = make_child(recurse, heap, depth - 1, 2 * label, holes);
    HEAP_ROOT(heap, left);
    struct node *right =
        make_child(recurse, heap, depth - 1, 2 * label + 1, holes);
    HEAP_ROOT(heap, right);
    struct node *node = tree_alloc_node(heap);
    return node_fill(heap, node, left, right, depth, label, holes);
}

static NOINLINE struct node *make(struct heap *heap, uint32_t depth,
                                  uint32_t label)
{
    return make_with(make, heap, depth, label, false);
}

static NOINLINE struct node *make_with_holes(struct heap *heap, uint32_t depth,
                                             uint32_t label)
{
    return make_with(make_with_holes, heap, depth, label, true);
}

struct node *tree_bottom_up(struct heap *heap, uint32_t depth, uint32_t label)
{
    return make_child(make, heap, depth, label, false);
}

struct node *tree_bottom_up_with_holes(struct heap *heap, uint32_t depth,
                                       uint32_t label)
{
    return make_child(make_with_holes, heap, depth, label, true);
}

static ALWAYS_INLINE void release_with_leaves(struct heap *heap,
                                              struct node *node)
{
    heap_release(heap, node->left, sizeof *node);
    heap_release(heap, node->right, sizeof *node);
    heap_release(heap, node, sizeof *node);
}

/* For a depth of 2 or more. */
static NOINLINE void release_deep(struct heap *heap, struct node *node)
{
    if (node->left->left->left) {
        release_deep(heap, node->left);
        release_deep(heap, node->right);
    } else {
        release_with_leaves(heap, node->left);
        release_with_leaves(heap, node->right);
    }
    heap_release(heap, node, sizeof *node);
}

void tree_release_nodes(struct heap *heap, struct node *root)
{
    if (!root->left)
        heap_release(heap, root, sizeof *root);
    else if (!root->left->left)
        release_with_leaves(heap, root);
    else
        release_deep(heap, root);
}

bool tree_verify(const struct node *root, uint32_t depth, uint32_t label,
                 uint64_t *sum)
{
    if (!root || root->depth != depth || root->label != label)
        return false;
    *sum += root->label + ((uint64_t)root->depth << 32);
    if (depth == 0)
        return !root->left && !root->right;
    return tree_verify(root->left, depth - 1, 2 * label, sum) &&
           tree_verify(root->right, depth - 1, 2 * label + 1, sum);
}
