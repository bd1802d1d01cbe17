/* A server's heap: each request makes short-lived garbage, and replaces one
 * session in a large table. The sessions also form a ring, in order of use. */
#include "arrays/rows.h"
#include "harness/workload/block.h"
#include "harness/workload/workload.h"

enum { HOLDER_SESSIONS };

/* Sizes are fixed, so that they are the same on a 32-bit machine. */
enum {
    SESSION_BYTES = 48,
    SESSION_REFERENCES = 3,
    LEAST_DATA_BYTES = 128,
    DATA_SIZES = 80,
    MEAN_SLOT_BYTES =
        8 + SESSION_BYTES + LEAST_DATA_BYTES + 4 * (DATA_SIZES - 1)
};

struct serve_config {
    uint64_t rate, span_ns, sessions, rows;
};

struct session {
    struct session *older, *newer;
    void *data;
    uint32_t slot, tag;
};

struct serve_state {
    struct session **table;
    struct session
        *anchor; /* In the ring, between the newest and the oldest. */
    struct random random;
};

static size_t data_bytes(uint32_t tag)
{
    return LEAST_DATA_BYTES + 8 * (size_t)(tag % DATA_SIZES);
}

static void join(struct heap *heap, struct session *older,
                 struct session *newer)
{
    HEAP_STORE(heap, older, older->newer, newer);
    HEAP_STORE(heap, newer, newer->older, older);
}

static void open_session(struct mutator *self, uint32_t slot)
{
    struct heap *heap = self->heap;
    struct serve_state *state = self->state;
    uint32_t tag = (uint32_t)random_next(&state->random);
    void *data = block_new(heap, data_bytes(tag), tag);
    HEAP_ROOT(heap, data);
    struct session *session =
        heap_alloc_object(heap, SESSION_BYTES, SESSION_REFERENCES);
    *session = (struct session){NULL, NULL, data, slot, tag};
    join(heap, state->anchor->older, session);
    join(heap, session, state->anchor);
    HEAP_STORE(heap, state->table, state->table[slot], session);
    ledger_keep(self->ledger, HOLDER_SESSIONS, 2,
                SESSION_BYTES + data_bytes(tag));
}

/* The table's reference to it is about to be replaced. */
static void close_session(struct mutator *self, struct session *session)
{
    size_t bytes = data_bytes(session->tag);
    join(self->heap, session->older, session->newer);
    /* Otherwise one stale pointer would keep a growing chain of dead sessions.
     */
    join(self->heap, session, session);
    heap_release(self->heap, session->data, bytes);
    heap_release(self->heap, session, SESSION_BYTES);
    ledger_drop(self->ledger, HOLDER_SESSIONS, SESSION_BYTES + bytes);
}

static void serve_setup(struct mutator *self)
{
    const struct serve_config *config = self->config;
    struct serve_state *state = self->state;
    size_t count = (size_t)config->sessions;
    state->random.state = self->seed;
    HEAP_LASTING_ROOT(state->table);
    HEAP_LASTING_ROOT(state->anchor);
    state->table =
        heap_alloc_object(self->heap, count * sizeof(struct session *), count);
    for (size_t i = 0; i < count; i++)
        state->table[i] = NULL;
    state->anchor =
        heap_alloc_object(self->heap, SESSION_BYTES, SESSION_REFERENCES);
    *state->anchor = (struct session){state->anchor, state->anchor};
    ledger_keep(self->ledger, HOLDER_SESSIONS, 2,
                count * sizeof(struct session *) + SESSION_BYTES);
    for (uint32_t slot = 0; slot < count; slot++)
        open_session(self, slot);
}

static void serve_request(struct mutator *self)
{
    const struct serve_config *config = self->config;
    struct serve_state *state = self->state;
    rows_fetch_and_drop(self, config->rows);
    uint32_t slot = random_below(&state->random, config->sessions);
    close_session(self, state->table[slot]);
    open_session(self, slot);
}

static const char *serve_verify(struct mutator *self, uint64_t *checksum)
{
    const struct serve_config *config = self->config;
    const struct serve_state *state = self->state;
    const struct session *session = state->anchor;
    for (uint64_t left = config->sessions; left > 0; left--) {
        if (session->newer->older != session)
            return "the order of use";
        session = session->newer;
        if (session->slot >= config->sessions ||
            state->table[session->slot] != session)
            return "the table of sessions";
        if (!block_intact(session->data, data_bytes(session->tag),
                          session->tag))
            return "a session's data";
        *checksum =
            hash_add(*checksum, (uint64_t)session->slot << 32 | session->tag);
    }
    return session->newer == state->anchor && state->anchor->older == session
               ? NULL
               : "the order of use";
}

static void serve_teardown(struct mutator *self)
{
    const struct serve_config *config = self->config;
    struct serve_state *state = self->state;
    size_t count = (size_t)config->sessions;
    for (size_t i = 0; HEAP_NEEDS_RELEASE && i < count; i++)
        close_session(self, state->table[i]);
    heap_release(self->heap, state->anchor, SESSION_BYTES);
    heap_release(self->heap, state->table, count * sizeof(struct session *));
    *state = (struct serve_state){0};
}

static struct pace serve_pace(const void *untyped)
{
    const struct serve_config *config = untyped;
    return (struct pace){
        config->rate, GREATER(config->rate * config->span_ns / SECOND_NS, 1)};
}

static uint64_t serve_peak_live_bytes(const void *untyped, uint64_t passes)
{
    (void)passes;
    const struct serve_config *config = untyped;
    return config->sessions * MEAN_SLOT_BYTES + config->rows * ROWS_MEAN_BYTES;
}

/* A request for each session allocates several times the live data, so a
 * collector has work in every pass. */
static void serve_scale(void *untyped, uint64_t live_bytes)
{
    enum { LEAST_SPAN_MS = 500, MOST_SPAN_MS = 20000 };
    struct serve_config *config = untyped;
    config->sessions = live_bytes / MEAN_SLOT_BYTES;
    uint64_t span_ms = config->sessions * 1000 / config->rate;
    config->span_ns =
        LESSER(GREATER(span_ms, LEAST_SPAN_MS), MOST_SPAN_MS) * MS_NS;
}

static const struct param params[] = {
    {.name = WORKLOAD_RATE,
     .offset = offsetof(struct serve_config, rate),
     .fallback = "20000",
     .min = 1,
     .max = 10000000,
     .help = "requests a second, for each thread; less on a slow machine"},
    {.name = "span",
     .type = PARAM_TIME,
     .offset = offsetof(struct serve_config, span_ns),
     .fallback = "2s",
     .min = MS_NS,
     .max = 10 * MINUTE_NS,
     .help = "for which requests arrive in one pass"},
    {.name = "sessions",
     .offset = offsetof(struct serve_config, sessions),
     .fallback = "40000",
     .min = 1,
     .max = 1 << 28,
     .help = "in the table, of about 500 bytes each"},
    {.name = "rows",
     .offset = offsetof(struct serve_config, rows),
     .fallback = "40",
     .max = 1 << 20,
     .help = "short-lived blocks for each request"},
    {0},
};

const struct workload workload_serve = {
    .name = "serve",
    .summary = "answer requests that arrive at a set rate, and time each",
    .revision = 1,
    .params = params,
    .holders = {"sessions"},
    .state_bytes = sizeof(struct serve_state),
    .warmup = 1,
    .iterations = 1,
    .pace = serve_pace,
    .peak_live_bytes = serve_peak_live_bytes,
    .scale = serve_scale,
    .setup = serve_setup,
    .iterate = serve_request,
    .verify = serve_verify,
    .teardown = serve_teardown,
};
