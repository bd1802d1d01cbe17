/* Producers build trees and pass them through a bounded queue to consumers,
 * which only check and drop them: every block is freed by another thread.
 *
 * A side that has to wait sleeps until the queue is half full or half empty,
 * since waking a thread costs more than building a tree. */
#include <pthread.h>

#include "harness/workload/workload.h"
#include "trees/tree.h"

enum { LEAST_SCALED_QUEUE = 64, SCALED_TREES_PER_SLOT = 16 };

struct handoff_config {
    uint64_t producers, consumers, queue_length, tree_depth, trees;
};

struct handoff_state {
    pthread_mutex_t lock; /* Guards all of this, and the ledger. */
    pthread_cond_t has_room, has_trees;
    struct node **queue;
    uint64_t pushed, popped;
    uint64_t sent_label_sum, received_label_sum, checksum;
    bool damaged;
};

static void handoff_setup(struct mutator *self)
{
    const struct handoff_config *config = self->config;
    struct handoff_state *state = self->state;
    pthread_mutex_init(&state->lock, NULL);
    pthread_cond_init(&state->has_room, NULL);
    pthread_cond_init(&state->has_trees, NULL);
    state->queue =
        heap_root_new((size_t)config->queue_length * sizeof(struct node *));
    HEAP_LASTING_ROOTS(*state->queue, (size_t)config->queue_length,
                       sizeof(struct node *));
}

static uint64_t total_trees(const struct handoff_config *config)
{
    return config->producers * config->trees;
}

static void push(struct mutator *self, struct node *tree, uint32_t label)
{
    const struct handoff_config *config = self->config;
    struct handoff_state *state = self->state;
    HEAP_ROOT(self->heap, tree);
    HEAP_BLOCKING(self->heap, pthread_mutex_lock(&state->lock));
    ledger_keep(self->ledger, 0, tree_nodes(config->tree_depth),
                tree_bytes(config->tree_depth));
    while (state->pushed - state->popped == config->queue_length)
        HEAP_BLOCKING(self->heap,
                      pthread_cond_wait(&state->has_room, &state->lock));
    state->queue[state->pushed++ % config->queue_length] = tree;
    state->sent_label_sum += label;
    if (state->pushed - state->popped > config->queue_length / 2 ||
        state->pushed == total_trees(config))
        pthread_cond_broadcast(&state->has_trees);
    pthread_mutex_unlock(&state->lock);
}

static uint64_t produce(struct mutator *self)
{
    const struct handoff_config *config = self->config;
    struct random random = {hash_add(self->seed, self->rank)};
    for (uint64_t i = 0; i < config->trees; i++) {
        uint32_t label = (uint32_t)random_next(&random);
        push(self,
             tree_bottom_up(self->heap, (uint32_t)config->tree_depth, label),
             label);
    }
    return config->trees;
}

/* With the lock held. Consumers start once the queue has been full, so that the
 * peak does not depend on timing, and leave the last tree for verification. */
static struct node *pop(struct mutator *self)
{
    const struct handoff_config *config = self->config;
    struct handoff_state *state = self->state;
    uint64_t total = total_trees(config);
    while (state->popped + 1 < total &&
           (state->pushed == state->popped ||
            state->pushed < LESSER(config->queue_length, total)))
        HEAP_BLOCKING(self->heap,
                      pthread_cond_wait(&state->has_trees, &state->lock));
    if (state->popped + 1 == total)
        return NULL;
    struct node **slot = &state->queue[state->popped++ % config->queue_length];
    struct node *tree = *slot;
    *slot = NULL;
    if (state->pushed - state->popped <= config->queue_length / 2)
        pthread_cond_broadcast(&state->has_room);
    return tree;
}

static uint64_t consume(struct mutator *self)
{
    const struct handoff_config *config = self->config;
    struct handoff_state *state = self->state;
    uint64_t trees = 0, sum = 0;
    HEAP_BLOCKING(self->heap, pthread_mutex_lock(&state->lock));
    for (struct node *tree; (tree = pop(self)); trees++) {
        pthread_mutex_unlock(&state->lock);
        uint32_t label = tree->label;
        bool intact =
            tree_verify(tree, (uint32_t)config->tree_depth, label, &sum);
        if (intact)
            tree_release(self->heap, tree);
        heap_share_released(self->heap);
        HEAP_BLOCKING(self->heap, pthread_mutex_lock(&state->lock));
        ledger_drop(self->ledger, 0, tree_bytes(config->tree_depth));
        state->received_label_sum += label;
        state->damaged |= !intact;
    }
    state->checksum += sum;
    pthread_mutex_unlock(&state->lock);
    return trees;
}

static void handoff_iterate(struct mutator *self)
{
    const struct handoff_config *config = self->config;
    bool produces = self->rank < config->producers;
    struct phase *phase =
        self->phase_begin(self, produces ? "producer" : "consumer");
    uint64_t trees = produces ? produce(self) : consume(self);
    phase->ops = (int64_t)(trees * tree_nodes(config->tree_depth));
    self->phase_end(self);
}

static struct node **last_tree(struct mutator *self)
{
    const struct handoff_config *config = self->config;
    struct handoff_state *state = self->state;
    return &state->queue[state->popped % config->queue_length];
}

static const char *handoff_verify(struct mutator *self, uint64_t *checksum)
{
    const struct handoff_config *config = self->config;
    const struct handoff_state *state = self->state;
    uint32_t label =
        (uint32_t)(state->sent_label_sum - state->received_label_sum);
    *checksum = state->checksum;
    return !state->damaged &&
                   tree_verify(*last_tree(self), (uint32_t)config->tree_depth,
                               label, checksum)
               ? NULL
               : "a tree in the queue";
}

static void handoff_reset(struct mutator *self)
{
    struct handoff_state *state = self->state;
    tree_release(self->heap, *last_tree(self));
    ledger_drop(self->ledger, 0, self->ledger->live_bytes);
    *last_tree(self) = NULL;
    state->pushed = state->popped = state->checksum = 0;
    state->sent_label_sum = state->received_label_sum = 0;
}

static uint64_t handoff_peak_live_bytes(const void *untyped, uint64_t passes)
{
    (void)passes;
    const struct handoff_config *config = untyped;
    return LESSER(config->queue_length + config->producers,
                  total_trees(config)) *
           tree_bytes(config->tree_depth);
}

static void handoff_scale(void *untyped, uint64_t live_bytes)
{
    struct handoff_config *config = untyped;
    while (config->tree_depth > 0 &&
           live_bytes / tree_bytes_64(config->tree_depth) < LEAST_SCALED_QUEUE)
        config->tree_depth--;
    config->queue_length = live_bytes / tree_bytes_64(config->tree_depth);
    config->trees = SCALED_TREES_PER_SLOT * config->queue_length;
}

static unsigned handoff_threads(const void *untyped)
{
    const struct handoff_config *config = untyped;
    return (unsigned)(config->producers + config->consumers);
}

static const struct param params[] = {
    {.name = "producers",
     .offset = offsetof(struct handoff_config, producers),
     .fallback = "1",
     .min = 1,
     .max = MAX_THREADS,
     .help = "threads that build trees"},
    {.name = "consumers",
     .offset = offsetof(struct handoff_config, consumers),
     .fallback = "1",
     .min = 1,
     .max = MAX_THREADS,
     .help = "threads that check and drop them"},
    {.name = "queue-length",
     .offset = offsetof(struct handoff_config, queue_length),
     .fallback = "256",
     .min = 1,
     .max = 1 << 26,
     .help = "trees that the queue holds"},
    {.name = "tree-depth",
     .offset = offsetof(struct handoff_config, tree_depth),
     .fallback = "8",
     .max = 20,
     .help = "depth of each small tree"},
    {.name = "trees",
     .offset = offsetof(struct handoff_config, trees),
     .fallback = "4096",
     .min = 1,
     .max = 1 << 30,
     .help = "built by each producer in one pass"},
    {0},
};

const struct workload workload_handoff = {
    .name = "handoff",
    .summary = "pass trees from producer threads to consumers that free them",
    .revision = 1,
    .params = params,
    .holders = {"queue"},
    .state_bytes = sizeof(struct handoff_state),
    .warmup = 1,
    .iterations = 2,
    .peak_live_bytes = handoff_peak_live_bytes,
    .scale = handoff_scale,
    .team_threads = handoff_threads,
    .setup = handoff_setup,
    .iterate = handoff_iterate,
    .reset = handoff_reset,
    .verify = handoff_verify,
    .teardown = handoff_reset,
};
