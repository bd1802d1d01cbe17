/* A pool hands out its connections in a fresh wrapper each time, and prepared
 * statements are cached. Keyed by the connection, the cache always hits. Keyed
 * by the wrapper's identity it never does, and keeps every wrapper for ever. */
#include "arrays/rows.h"
#include "harness/workload/block.h"
#include "harness/workload/workload.h"

enum { KEY_STABLE, KEY_IDENTITY };
enum { HOLDER_CACHE, HOLDER_CONNECTIONS };

/* Sizes are fixed, so that they are the same on a 32-bit machine. */
enum {
    CONNECTIONS = 10,
    CONNECTION_BYTES = 512,
    WRAPPER_BYTES = 48,
    ENTRY_BYTES = 48,
    ENTRY_REFERENCES = 3,
    PLAN_BYTES = 200,
    FIRST_BUCKETS = 16
};

struct cache_config {
    uint64_t key, statements, requests, rows;
};

struct wrapper {
    void *connection;
};

struct entry {
    struct entry *next;
    struct wrapper *wrapper; /* If it is the key. */
    void *plan;
    uint64_t key; /* Of a connection or a wrapper, and a statement. */
};

struct cache_state {
    void *connections[CONNECTIONS];
    struct entry **buckets;
    size_t bucket_count;
    uint64_t entries, key_sum, wrappers;
    struct random random;
};

static struct entry **bucket_of(struct cache_state *state, uint64_t key)
{
    return &state->buckets[(size_t)key & (state->bucket_count - 1)];
}

static void link_entry(struct mutator *self, struct entry *entry)
{
    struct cache_state *state = self->state;
    struct entry **bucket = bucket_of(state, entry->key);
    HEAP_STORE(self->heap, entry, entry->next, *bucket);
    HEAP_STORE(self->heap, state->buckets, *bucket, entry);
}

static void set_bucket_count(struct mutator *self, size_t count)
{
    struct cache_state *state = self->state;
    struct entry **fresh =
        heap_alloc_object(self->heap, count * sizeof(struct entry *), count);
    struct entry **old = state->buckets;
    size_t old_count = state->bucket_count;
    state->buckets = fresh;
    state->bucket_count = count;
    ledger_keep(self->ledger, HOLDER_CACHE, 1, count * sizeof(struct entry *));
    for (size_t i = 0; i < count; i++)
        state->buckets[i] = NULL;
    for (size_t i = 0; i < old_count; i++) {
        for (struct entry *entry = old[i], *next; entry; entry = next) {
            next = entry->next;
            link_entry(self, entry);
        }
    }
    if (old)
        heap_release(self->heap, old, old_count * sizeof(struct entry *));
    ledger_drop(self->ledger, HOLDER_CACHE, old_count * sizeof(struct entry *));
}

/* Returns whether the statement was new, and so the cache kept `*wrapper`. */
static bool prepare(struct mutator *self, uint64_t owner, uint64_t statement,
                    struct wrapper *const *wrapper)
{
    struct cache_state *state = self->state;
    uint64_t key =
        random_scramble(random_scramble(self->seed + owner) + statement);
    for (const struct entry *entry = *bucket_of(state, key); entry;
         entry = entry->next)
        if (entry->key == key)
            return false;
    if (state->entries++ == state->bucket_count)
        set_bucket_count(self, 2 * state->bucket_count);
    struct entry *entry =
        heap_alloc_object(self->heap, ENTRY_BYTES, ENTRY_REFERENCES);
    HEAP_ROOT(self->heap, entry);
    *entry = (struct entry){.wrapper = *wrapper, .key = key};
    HEAP_STORE(self->heap, entry, entry->plan,
               block_new(self->heap, PLAN_BYTES, (uint32_t)key));
    link_entry(self, entry);
    state->key_sum += key;
    ledger_keep(self->ledger, HOLDER_CACHE, 2, ENTRY_BYTES + PLAN_BYTES);
    return true;
}

static void cache_setup(struct mutator *self)
{
    const struct cache_config *config = self->config;
    struct cache_state *state = self->state;
    state->random.state = self->seed;
    HEAP_LASTING_ROOTS(state->connections[0], CONNECTIONS, sizeof(void *));
    HEAP_LASTING_ROOT(state->buckets);
    set_bucket_count(self, FIRST_BUCKETS);
    for (uint32_t i = 0; i < CONNECTIONS; i++) {
        state->connections[i] = block_new(self->heap, CONNECTION_BYTES, i);
        ledger_keep(self->ledger, HOLDER_CONNECTIONS, 1, CONNECTION_BYTES);
        for (uint64_t statement = 0; statement < config->statements;
             statement++)
            prepare(self, i, statement, &(struct wrapper *){NULL});
    }
}

static void cache_iterate(struct mutator *self)
{
    const struct cache_config *config = self->config;
    struct cache_state *state = self->state;
    for (uint64_t left = config->requests; left > 0; left--) {
        uint32_t connection = random_below(&state->random, CONNECTIONS);
        struct wrapper *wrapper =
            heap_alloc_object(self->heap, WRAPPER_BYTES, 1);
        HEAP_ROOT(self->heap, wrapper);
        wrapper->connection = state->connections[connection];
        ledger_keep(self->ledger, HOLDER_CACHE, 1, WRAPPER_BYTES);
        /* A serial number stands for identity, since addresses are reused. */
        uint64_t owner = config->key == KEY_IDENTITY
                             ? CONNECTIONS + state->wrappers++
                             : connection;
        bool kept =
            prepare(self, owner,
                    random_below(&state->random, config->statements), &wrapper);
        rows_fetch_and_drop(self, config->rows);
        if (!kept) {
            heap_release(self->heap, wrapper, WRAPPER_BYTES);
            ledger_drop(self->ledger, HOLDER_CACHE, WRAPPER_BYTES);
        }
    }
}

static const char *cache_verify(struct mutator *self, uint64_t *checksum)
{
    const struct cache_state *state = self->state;
    for (uint32_t i = 0; i < CONNECTIONS; i++)
        if (!block_intact(state->connections[i], CONNECTION_BYTES, i))
            return "a connection";
    uint64_t entries = 0, key_sum = 0;
    for (size_t i = 0; i < state->bucket_count; i++) {
        for (const struct entry *entry = state->buckets[i]; entry;
             entry = entry->next) {
            if (++entries > state->entries ||
                !block_intact(entry->plan, PLAN_BYTES, (uint32_t)entry->key))
                return "a cached statement";
            key_sum += entry->key;
        }
    }
    *checksum = hash_add(entries, key_sum);
    return entries == state->entries && key_sum == state->key_sum
               ? NULL
               : "the statement cache";
}

static void cache_teardown(struct mutator *self)
{
    struct cache_state *state = self->state;
    for (size_t i = 0; HEAP_NEEDS_RELEASE && i < state->bucket_count; i++) {
        for (struct entry *entry = state->buckets[i], *next; entry;
             entry = next) {
            next = entry->next;
            if (entry->wrapper)
                heap_release(self->heap, entry->wrapper, WRAPPER_BYTES);
            heap_release(self->heap, entry->plan, PLAN_BYTES);
            heap_release(self->heap, entry, ENTRY_BYTES);
        }
    }
    heap_release(self->heap, state->buckets,
                 state->bucket_count * sizeof(struct entry *));
    for (uint32_t i = 0; i < CONNECTIONS; i++)
        heap_release(self->heap, state->connections[i], CONNECTION_BYTES);
    *state = (struct cache_state){0};
}

/* An entry has one or two buckets. */
enum { STATEMENT_BYTES = ENTRY_BYTES + PLAN_BYTES + 12 };

static uint64_t cache_peak_live_bytes(const void *untyped, uint64_t passes)
{
    const struct cache_config *config = untyped;
    uint64_t leaked =
        config->key == KEY_IDENTITY ? passes * config->requests : 0;
    return CONNECTIONS *
               (CONNECTION_BYTES + config->statements * STATEMENT_BYTES) +
           leaked * (STATEMENT_BYTES + WRAPPER_BYTES) +
           config->rows * ROWS_MEAN_BYTES;
}

static void cache_scale(void *untyped, uint64_t live_bytes)
{
    struct cache_config *config = untyped;
    uint64_t fixed_bytes =
        CONNECTIONS * CONNECTION_BYTES + config->rows * ROWS_MEAN_BYTES;
    config->statements = (live_bytes - LESSER(fixed_bytes, live_bytes)) /
                             CONNECTIONS / STATEMENT_BYTES +
                         1;
    config->requests = 2 * config->statements;
}

static const char *const keys[] = {"stable", "identity", NULL};

static const struct param params[] = {
    {.name = "key",
     .type = PARAM_CHOICE,
     .offset = offsetof(struct cache_config, key),
     .fallback = "stable",
     .choices = keys,
     .help = "key the cache by the connection, or by its wrapper, which leaks"},
    {.name = "statements",
     .offset = offsetof(struct cache_config, statements),
     .fallback = "2048",
     .min = 1,
     .max = 1 << 30,
     .help = "cached for each of the 10 connections"},
    {.name = "requests",
     .offset = offsetof(struct cache_config, requests),
     .fallback = "4096",
     .min = 1,
     .max = 1 << 30,
     .help = "connections handed out in one pass"},
    {.name = "rows",
     .offset = offsetof(struct cache_config, rows),
     .fallback = "512",
     .max = 1 << 20,
     .help = "short-lived blocks for each request"},
    {0},
};

const struct workload workload_cache = {
    .name = "cache",
    .summary = "serve requests through a statement cache that may leak",
    .revision = 1,
    .params = params,
    .holders = {"statement cache", "connections"},
    .state_bytes = sizeof(struct cache_state),
    .warmup = 1,
    .iterations = 3,
    .peak_live_bytes = cache_peak_live_bytes,
    .scale = cache_scale,
    .setup = cache_setup,
    .iterate = cache_iterate,
    .verify = cache_verify,
    .teardown = cache_teardown,
};
