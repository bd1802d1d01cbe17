#include "harness/preload/sampler.h"

#include <errno.h>

#include "harness/base/clock.h"
#include "harness/base/random.h"
#include "harness/preload/unwinding.h"

/* Sampling is slowed until it takes under a fiftieth of the time. */
enum {
    COST_DIVISOR = 50,
    MOST_HALVINGS = 14,
    NOT_DRAWN = 0,
    CALLS_BETWEEN_REFRESHES = 63
};
#define PACING_NS (20 * MS_NS)
#define LEAST_INTERVAL_NS (250 * US_NS)
#define REFRESH_NS (250 * MS_NS)

THREAD_OWN uint16_t sampler_countdowns[SAMPLER_CELLS];
THREAD_OWN uint8_t sampler_until_refresh;

static THREAD_OWN struct {
    /* 1 plus the halvings with which each countdown was drawn. */
    uint8_t drawn_with[SAMPLER_CELLS];
    struct random random;
    int64_t refreshed_ns;
    bool is_busy;
} thread;

/* An allocation is sampled with a chance of 2^-halvings. Threads may overwrite
 * each other here, which changes how often they sample, but no estimate. */
static volatile struct {
    uint8_t halvings[SAMPLER_CELLS];
    int64_t last_ns[SAMPLER_CELLS];
    int64_t interval_ns, paced_ns, spent_ns;
} pacing;

static float draw_share(void)
{
    return (float)(random_next(&thread.random) >> 40) * 0x1p-24F;
}

/* Uniform, with a mean of 2^halvings - 1. */
static uint16_t draw_countdown(unsigned halvings)
{
    return (uint16_t)random_below(&thread.random,
                                  (UINT64_C(2) << halvings) - 1);
}

static size_t set_of(uintptr_t address)
{
    return (size_t)(random_scramble(address) % TRACKING_SETS);
}

/* Replaces a sample's address, unless another thread has just done so. */
static bool replace(size_t set, size_t way, uintptr_t address, uintptr_t by)
{
    bool is_in_filter =
        address && TABLES->samples[way][set].kind != SAMPLE_COLLECTED;
    if (address == TRACKING_BUSY ||
        !atomic_compare_exchange_strong(&TABLES->sampled[set][way], &address,
                                        by))
        return false;
    if (is_in_filter)
        --*sampler_filter(address);
    return true;
}

void sampler_forget(uintptr_t address)
{
    size_t set = set_of(address);
    for (size_t way = 0; way < TRACKING_WAYS; way++)
        if (atomic_load_explicit(&TABLES->sampled[set][way],
                                 memory_order_relaxed) == address)
            replace(set, way, address, 0);
}

static float weight_bytes(const struct tracking_sample *sample)
{
    return sample->blocks * (float)sample->bytes;
}

/* One of the two comes to stand for both, with a chance that leaves each one's
 * expected weight as it was. Returns the other. */
static struct tracking_sample *merge(struct tracking_sample *a,
                                     struct tracking_sample *b)
{
    float both_bytes = weight_bytes(a) + weight_bytes(b);
    struct tracking_sample *kept =
        draw_share() * both_bytes < weight_bytes(a) ? a : b;
    kept->blocks = both_bytes / (float)kept->bytes;
    return kept == a ? b : a;
}

/* Takes a free way. In a full set, the two lightest samples merge, of which
 * the new one may be either. Returns TRACKING_WAYS if it gets no way. */
static size_t claim_way(size_t set, struct tracking_sample *fresh)
{
    for (size_t way = 0; way < TRACKING_WAYS; way++)
        if (!TABLES->sampled[set][way] && replace(set, way, 0, TRACKING_BUSY))
            return way;
    struct tracking_sample *lightest = fresh, *second = NULL;
    for (size_t way = 0; way < TRACKING_WAYS; way++) {
        struct tracking_sample *at = &TABLES->samples[way][set];
        if (weight_bytes(at) < weight_bytes(lightest)) {
            second = lightest;
            lightest = at;
        } else if (!second || weight_bytes(at) < weight_bytes(second)) {
            second = at;
        }
    }
    const struct tracking_sample *dropped = merge(lightest, second);
    for (size_t way = 0; way < TRACKING_WAYS; way++)
        if (dropped == &TABLES->samples[way][set] &&
            replace(set, way, TABLES->sampled[set][way], TRACKING_BUSY))
            return way;
    return TRACKING_WAYS;
}

static _Atomic uintptr_t *insert(uintptr_t address,
                                 struct tracking_sample sample)
{
    sampler_forget(address); /* Its release may have gone unseen. */
    size_t set = set_of(address), way = claim_way(set, &sample);
    if (way == TRACKING_WAYS)
        return NULL;
    if (way >= TABLES->head.ways_used)
        TABLES->head.ways_used = (uint32_t)way + 1;
    TABLES->samples[way][set] = sample;
    unwinding_take(&TABLES->stacks[way][set]);
    if (sample.kind != SAMPLE_COLLECTED)
        ++*sampler_filter(address);
    TABLES->sampled[set][way] = address;
    return &TABLES->sampled[set][way];
}

/* Returns the cell's halvings from now on. */
static unsigned pace(size_t cell, int64_t start_ns, int64_t end_ns)
{
    int64_t interval_ns = pacing.interval_ns,
            since_ns = start_ns - pacing.last_ns[cell];
    interval_ns = GREATER(interval_ns, LEAST_INTERVAL_NS);
    unsigned halvings = pacing.halvings[cell];
    if (since_ns < interval_ns && halvings < MOST_HALVINGS)
        halvings++;
    for (; since_ns > 4 * interval_ns && halvings > 0; since_ns /= 4)
        halvings--;
    pacing.last_ns[cell] = start_ns;
    pacing.halvings[cell] = (uint8_t)halvings;

    /* A thread may have lost its CPU meanwhile. */
    int64_t spent_ns = pacing.spent_ns +=
        LESSER(end_ns - start_ns, 100 * US_NS);
    int64_t window_ns = end_ns - pacing.paced_ns;
    if (window_ns < PACING_NS && spent_ns * COST_DIVISOR < 2 * PACING_NS)
        return halvings;
    if (spent_ns * COST_DIVISOR > window_ns)
        pacing.interval_ns = LESSER(2 * interval_ns, SECOND_NS);
    else if (2 * spent_ns * COST_DIVISOR < window_ns)
        pacing.interval_ns = interval_ns / 4 * 3;
    pacing.paced_ns = end_ns;
    pacing.spent_ns = 0;
    return halvings;
}

_Atomic uintptr_t *sampler_take(size_t cell, uintptr_t address,
                                struct tracking_sample sample)
{
    sampler_countdowns[cell] = 0;
    if (thread.is_busy || sample.bytes == 0)
        return NULL;
    if (!thread.random.state)
        thread.random.state =
            random_scramble((uintptr_t)&thread ^ (uint64_t)clock_now_ns());
    bool was_drawn = thread.drawn_with[cell] != NOT_DRAWN;
    unsigned halvings =
        was_drawn ? thread.drawn_with[cell] - 1U : pacing.halvings[cell];
    if (!was_drawn && halvings > 0) {
        /* Start as if partway through a countdown, so that this is no likelier
         * to be taken than any other. */
        uint16_t one = draw_countdown(halvings),
                 other = draw_countdown(halvings);
        if (LESSER(one, other) > 0) {
            sampler_countdowns[cell] = (uint16_t)(LESSER(one, other) - 1);
            thread.drawn_with[cell] = (uint8_t)(halvings + 1);
            return NULL;
        }
    }

    thread.is_busy = true;
    int saved_errno = errno;
    sample.born_ns = clock_now_ns();
    sample.blocks = (float)(1U << halvings);
    _Atomic uintptr_t *taken = insert(address, sample);
    halvings = pace(cell, sample.born_ns, clock_now_ns());
    sampler_countdowns[cell] = draw_countdown(halvings);
    thread.drawn_with[cell] = (uint8_t)(halvings + 1);
    errno = saved_errno;
    thread.is_busy = false;
    return taken;
}

void sampler_refresh(void)
{
    sampler_until_refresh = CALLS_BETWEEN_REFRESHES;
    int64_t now_ns = clock_read_ns(CLOCK_MONOTONIC_COARSE);
    if (!thread.refreshed_ns)
        thread.refreshed_ns = now_ns;
    if (now_ns - thread.refreshed_ns < REFRESH_NS || thread.is_busy)
        return;
    thread.refreshed_ns = now_ns;
    int64_t overdue_ns = GREATER(REFRESH_NS, 4 * pacing.interval_ns);
    for (size_t cell = 0; cell < SAMPLER_CELLS; cell++) {
        int halvings = pacing.halvings[cell];
        if (halvings > 0 && now_ns - pacing.last_ns[cell] > overdue_ns) {
            halvings = GREATER(halvings - 2, 0);
            pacing.halvings[cell] = (uint8_t)halvings;
        }
        if (thread.drawn_with[cell] > halvings + 1) {
            thread.drawn_with[cell] = NOT_DRAWN;
            sampler_countdowns[cell] = 0;
        }
    }
}
