/* The classic workload as a plain program, with no harness: the baseline that
 * gcbench must not be slower than. Built once for malloc and once, with
 * PLAIN_GC, for libgc.
 *
 *     plain STRETCH LONG_LIVED ARRAY MIN_DEPTH MAX_DEPTH
 *
 * prints nanoseconds, peak resident bytes and a checksum. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#ifdef PLAIN_GC
#include <gc/gc.h>
#define ALLOCATE GC_malloc
#define ALLOCATE_DATA GC_malloc_atomic
#else
#define ALLOCATE malloc
#define ALLOCATE_DATA malloc
#endif

#define NOINLINE __attribute__((noinline))

struct node {
    struct node *left, *right;
    uint32_t depth, label;
};

static inline struct node *node_new(struct node *left, struct node *right,
                                    uint32_t depth, uint32_t label)
{
    struct node *node = ALLOCATE(sizeof *node);
    if (!node)
        abort();
    *node = (struct node){left, right, depth, label};
    return node;
}

static inline void add_children(struct node *node, uint32_t depth,
                                uint32_t label)
{
    node->left = node_new(NULL, NULL, depth - 1, 2 * label);
    node->right = node_new(NULL, NULL, depth - 1, 2 * label + 1);
}

static NOINLINE void populate(struct node *node, uint32_t depth, uint32_t label)
{
    add_children(node, depth, label);
    if (depth == 2) {
        add_children(node->left, 1, 2 * label);
        add_children(node->right, 1, 2 * label + 1);
    } else if (depth > 2) {
        populate(node->left, depth - 1, 2 * label);
        populate(node->right, depth - 1, 2 * label + 1);
    }
}

static struct node *top_down(uint32_t depth)
{
    struct node *root = node_new(NULL, NULL, depth, 1);
    if (depth > 0)
        populate(root, depth, 1);
    return root;
}

static struct node *make(uint32_t depth, uint32_t label);

static inline struct node *bottom_up(uint32_t depth, uint32_t label)
{
    if (depth > 1)
        return make(depth, label);
    struct node *left = depth ? node_new(NULL, NULL, 0, 2 * label) : NULL;
    struct node *right = depth ? node_new(NULL, NULL, 0, 2 * label + 1) : NULL;
    return node_new(left, right, depth, label);
}

static NOINLINE struct node *make(uint32_t depth, uint32_t label)
{
    struct node *left = bottom_up(depth - 1, 2 * label);
    struct node *right = bottom_up(depth - 1, 2 * label + 1);
    return node_new(left, right, depth, label);
}

#ifdef PLAIN_GC
#define drop(node) ((void)(node))
#else
static inline void drop_with_leaves(struct node *node)
{
    free(node->left);
    free(node->right);
    free(node);
}

/* Every tree here has a depth of at least 2. */
static NOINLINE void drop(struct node *node)
{
    if (node->left->left->left) { /* NOLINT(clang-analyzer-core.*) */
        drop(node->left);
        drop(node->right);
    } else {
        drop_with_leaves(node->left);
        drop_with_leaves(node->right);
    }
    free(node);
}
#endif

static NOINLINE void stretch(uint32_t depth)
{
    drop(bottom_up(depth, 1));
}

static NOINLINE void wipe_stack(void)
{
#ifdef PLAIN_GC
    char frames[64 * 1024];
    explicit_bzero(frames, sizeof frames);
#endif
}

static NOINLINE void short_lived(uint32_t depth, uint64_t trees)
{
    for (uint64_t i = 0; i < trees; i++)
        drop(top_down(depth));
    for (uint64_t i = 0; i < trees; i++)
        drop(bottom_up(depth, 1));
}

static uint64_t sum_labels(const struct node *node)
{
    return node ? node->label + sum_labels(node->left) + sum_labels(node->right)
                : 0;
}

static int64_t now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

static int64_t peak_rss_bytes(void)
{
    char line[256];
    int64_t kib = 0;
    FILE *status = fopen("/proc/self/status", "r");
    while (status && fgets(line, sizeof line, status))
        if (strncmp(line, "VmHWM:", 6) == 0)
            kib = strtoll(line + 6, NULL, 10);
    if (status)
        fclose(status);
    return kib * 1024;
}

int main(int argc, char **argv)
{
    enum { STRETCH = 1, LONG_LIVED, ARRAY, MIN_DEPTH, MAX_DEPTH, COUNT };
    if (argc != COUNT)
        return 2;
    uint32_t number[COUNT];
    for (int i = 1; i < COUNT; i++)
        number[i] = (uint32_t)strtoul(argv[i], NULL, 10);
#ifdef PLAIN_GC
    GC_INIT();
#endif

    int64_t start_ns = now_ns();
    stretch(number[STRETCH]);
    wipe_stack();
    struct node *tree = top_down(number[LONG_LIVED]);
    double *array = ALLOCATE_DATA(number[ARRAY] * sizeof *array);
    if (!array)
        abort();
    for (uint32_t i = 0; i < number[ARRAY] / 2; i++)
        array[i] = 1.0 / i;
    for (uint32_t depth = number[MIN_DEPTH]; depth <= number[MAX_DEPTH];
         depth += 2)
        short_lived(depth, 2 * ((UINT64_C(2) << number[STRETCH]) - 1) /
                               ((UINT64_C(2) << depth) - 1));
    int64_t wall_ns = now_ns() - start_ns, rss_bytes = peak_rss_bytes();

    double total = 0;
    for (uint32_t i = 1; i < number[ARRAY] / 2; i++)
        total += array[i];
    printf("%" PRId64 " %" PRId64 " %" PRIu64 "\n", wall_ns, rss_bytes,
           sum_labels(tree) + (uint64_t)total);
    drop(tree);
#ifndef PLAIN_GC
    free(array);
#endif
    return 0;
}
