/* The Ellis/Kovac benchmark, as Boehm revised it. */
#include <inttypes.h>

#include "arrays/array.h"
#include "harness/workload/workload.h"
#include "trees/tree.h"

enum { HOLDER_TREE, HOLDER_ARRAY };

struct classic_config {
    uint64_t stretch_depth, long_lived_depth, array_length;
    uint64_t min_depth, max_depth, depth_step, holes;
};

struct classic_state {
    struct node *tree;
    double *array;
};

static uint64_t hole_bytes(const struct classic_config *config)
{
    return config->holes * sizeof(struct node);
}

/* Not inlined, so that no pointer to a dropped tree stays in a live frame. */
static NOINLINE void build_and_drop(struct mutator *self, const char *name,
                                    tree_builder *build, uint64_t depth,
                                    uint64_t trees)
{
    const struct classic_config *config = self->config;
    struct heap *heap = self->heap;
    struct phase *phase = self->phase_begin(self, name);
    phase->depth = (int64_t)depth;
    phase->trees = (int64_t)trees;
    for (uint64_t i = 0; i < trees; i++)
        tree_release(heap, build(heap, (uint32_t)depth, 1));
    uint64_t nodes = (trees * tree_nodes(depth)) << config->holes;
    ledger_garbage(self->ledger, nodes, nodes * sizeof(struct node),
                   tree_bytes(depth) + hole_bytes(config));
    self->phase_end(self);
}

static NOINLINE void build_long_lived(struct mutator *self, tree_builder *build)
{
    const struct classic_config *config = self->config;
    struct classic_state *state = self->state;
    uint64_t depth = config->long_lived_depth;

    struct phase *phase = self->phase_begin(self, "long-lived-tree");
    phase->depth = (int64_t)depth;
    phase->trees = 1;
    state->tree = build(self->heap, (uint32_t)depth, 1);
    ledger_keep(self->ledger, HOLDER_TREE, tree_nodes(depth),
                tree_bytes(depth));
    if (config->holes)
        ledger_garbage(self->ledger, tree_nodes(depth), tree_bytes(depth),
                       hole_bytes(config));
    self->phase_end(self);

    self->phase_begin(self, "long-lived-array");
    state->array = array_new(self->heap, (size_t)config->array_length);
    ledger_keep(self->ledger, HOLDER_ARRAY, 1,
                config->array_length * sizeof(double));
    self->phase_end(self);
}

static void classic_setup(struct mutator *self)
{
    struct classic_state *state = self->state;
    HEAP_LASTING_ROOT(state->tree);
    HEAP_LASTING_ROOT(state->array);
}

static void classic_iterate(struct mutator *self)
{
    const struct classic_config *config = self->config;
    tree_builder *top_down =
        config->holes ? tree_top_down_with_holes : tree_top_down;
    tree_builder *bottom_up =
        config->holes ? tree_bottom_up_with_holes : tree_bottom_up;

    build_and_drop(self, "stretch", bottom_up, config->stretch_depth, 1);
    heap_forget_stack();
    build_long_lived(self, top_down);
    for (uint64_t depth = config->min_depth; depth <= config->max_depth;
         depth += config->depth_step) {
        uint64_t trees =
            2 * tree_nodes(config->stretch_depth) / tree_nodes(depth);
        build_and_drop(self, "top-down", top_down, depth, trees);
        build_and_drop(self, "bottom-up", bottom_up, depth, trees);
    }
}

static const char *classic_verify(struct mutator *self, uint64_t *checksum)
{
    const struct classic_config *config = self->config;
    const struct classic_state *state = self->state;
    if (!tree_verify(state->tree, (uint32_t)config->long_lived_depth, 1,
                     checksum))
        return "the long-lived tree";
    if (!array_verify(state->array, (size_t)config->array_length, checksum))
        return "the long-lived array";
    return NULL;
}

static void classic_teardown(struct mutator *self)
{
    const struct classic_config *config = self->config;
    struct classic_state *state = self->state;
    size_t array_bytes = (size_t)config->array_length * sizeof(double);
    tree_release(self->heap, state->tree);
    heap_release(self->heap, state->array, array_bytes);
    ledger_drop(self->ledger, HOLDER_TREE,
                tree_bytes(config->long_lived_depth));
    ledger_drop(self->ledger, HOLDER_ARRAY, array_bytes);
    *state = (struct classic_state){0};
}

static bool classic_check(const void *untyped, struct error *err)
{
    const struct classic_config *config = untyped;
    if (config->max_depth > config->stretch_depth)
        return error_set(err,
                         "--max-depth=%" PRIu64
                         " is above --stretch-depth=%" PRIu64
                         ", which sets how many trees are built; lower the "
                         "first or raise the second",
                         config->max_depth, config->stretch_depth);
    if (config->min_depth > config->max_depth)
        return error_set(err,
                         "--min-depth=%" PRIu64 " is above --max-depth=%" PRIu64
                         "; lower the first or raise the second",
                         config->min_depth, config->max_depth);
    return true;
}

/* The kept tree, and the largest of the short-lived ones beside it. */
static uint64_t late_nodes(const struct classic_config *config)
{
    uint64_t last_depth =
        config->max_depth -
        (config->max_depth - config->min_depth) % config->depth_step;
    return tree_nodes(config->long_lived_depth) + tree_nodes(last_depth);
}

static uint64_t classic_peak_live_bytes(const void *untyped, uint64_t passes)
{
    (void)passes;
    const struct classic_config *config = untyped;
    uint64_t late_bytes = late_nodes(config) * tree_bytes(0) +
                          config->array_length * sizeof(double);
    return GREATER(tree_bytes(config->stretch_depth), late_bytes) +
           hole_bytes(config);
}

/* Trees only double, so the array makes up the rest. */
static void classic_scale(void *untyped, uint64_t live_bytes)
{
    struct classic_config *config = untyped;
    uint64_t gap = config->stretch_depth -
                   LESSER(config->long_lived_depth, config->stretch_depth);
    uint64_t depth = GREATER(gap, 2);
    while (tree_bytes_64(depth + 1) <= live_bytes)
        depth++;
    config->stretch_depth = depth;
    config->long_lived_depth = depth - gap;
    config->max_depth = LESSER(config->max_depth, depth - 2);
    config->min_depth = LESSER(config->min_depth, config->max_depth);
    uint64_t left_bytes =
        live_bytes - LESSER(live_bytes, late_nodes(config) * tree_bytes_64(0));
    config->array_length = GREATER(left_bytes / sizeof(double), 1);
}

static const struct param params[] = {
    {.name = "stretch-depth",
     .offset = offsetof(struct classic_config, stretch_depth),
     .max = TREE_MAX_DEPTH,
     .help = "depth of the first tree, which also sets the work at each depth"},
    {.name = "long-lived-depth",
     .offset = offsetof(struct classic_config, long_lived_depth),
     .max = TREE_MAX_DEPTH,
     .help = "depth of the tree that is kept"},
    {.name = "array-size",
     .offset = offsetof(struct classic_config, array_length),
     .min = 1,
     .max = 16 * GIB,
     .help = "doubles in the array that is kept"},
    {.name = "min-depth",
     .offset = offsetof(struct classic_config, min_depth),
     .max = TREE_MAX_DEPTH,
     .help = "depth of the smallest short-lived trees"},
    {.name = "max-depth",
     .offset = offsetof(struct classic_config, max_depth),
     .max = TREE_MAX_DEPTH,
     .help = "depth of the largest short-lived trees"},
    {.name = "depth-step",
     .offset = offsetof(struct classic_config, depth_step),
     .fallback = "2",
     .min = 1,
     .max = TREE_MAX_DEPTH,
     .help = "step from one depth to the next"},
    {.name = "holes",
     .type = PARAM_SWITCH,
     .offset = offsetof(struct classic_config, holes),
     .fallback = "0",
     .help = "allocate a dead node after each live one"},
    {0},
};

static const struct preset presets[] = {
    {"modern", "stretch-depth=19 long-lived-depth=18 array-size=1000000 "
               "min-depth=2 max-depth=12"},
    {"boehm", "stretch-depth=18 long-lived-depth=16 array-size=500000 "
              "min-depth=4 max-depth=16"},
    {"0xbench", "stretch-depth=16 long-lived-depth=14 array-size=125000 "
                "min-depth=2 max-depth=8"},
    {0},
};

const struct workload workload_classic = {
    .name = "classic",
    .summary = "build and drop binary trees beside a kept tree and array",
    .revision = 1,
    .params = params,
    .presets = presets,
    .holders = {"long-lived tree", "long-lived array"},
    .state_bytes = sizeof(struct classic_state),
    .iterations = 1,
    .check = classic_check,
    .peak_live_bytes = classic_peak_live_bytes,
    .scale = classic_scale,
    .setup = classic_setup,
    .iterate = classic_iterate,
    .reset = classic_teardown,
    .verify = classic_verify,
    .teardown = classic_teardown,
};
