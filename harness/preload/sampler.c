#include "harness/preload/sampler.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#include <unwind.h>

#include "harness/base/clock.h"
#include "harness/base/random.h"

/* Sampling is slowed until it takes under a fiftieth of the time. */
enum { COST_DIVISOR = 50, MOST_HALVINGS = 14, NOT_DRAWN = 0 };
#define PACING_NS (20 * MS_NS)
#define LEAST_INTERVAL_NS MS_NS
#define REFRESH_NS (250 * MS_NS)

THREAD_OWN uint16_t sampler_countdowns[SAMPLER_CELLS];
uint16_t sampler_buckets[SAMPLER_BUCKETS];
struct tracking_slot *sampler_slot;

static THREAD_OWN struct {
    /* 1 plus the halvings with which each countdown was drawn. */
    uint8_t drawn_with[SAMPLER_CELLS];
    struct random random;
    int64_t refreshed_ns;
    bool is_busy;
} thread;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

/* Guarded by the lock. An allocation is sampled with a chance of 2^-halvings.
 */
static struct {
    uint8_t halvings[SAMPLER_CELLS];
    int64_t last_ns[SAMPLER_CELLS];
    int64_t interval_ns, paced_ns, spent_ns;
    float least_weight_bytes;         /* That a sample stands for. */
    uint16_t links[TRACKING_SAMPLES]; /* The next of its bucket, or of the spare
                                         ones. */
    uint16_t first_spare;
    atomic_bool is_rebuilding;
} pool;

static char shared_path[64];

static bool take_over(_Atomic pid_t *owner, bool may_be_dead)
{
    pid_t was = *owner;
    bool is_vacant = may_be_dead
                         ? was == 0 || (kill(was, 0) != 0 && errno == ESRCH)
                         : was == getpid();
    return is_vacant && atomic_compare_exchange_strong(owner, &was, getpid());
}

/* Its own from before an exec, or else any whose owner is gone. */
static struct tracking_slot *claim_slot(int fd)
{
    struct tracking_board *board =
        mmap(NULL, sizeof *board, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (board == MAP_FAILED)
        return NULL;
    size_t at = 0;
    while (
        at < 2 * TRACKING_SLOTS &&
        !take_over(&board->owners[at % TRACKING_SLOTS], at >= TRACKING_SLOTS))
        at++;
    munmap(board, sizeof *board);
    if (at == 2 * TRACKING_SLOTS)
        return NULL;
    off_t offset = tracking_slot_offset(at % TRACKING_SLOTS);
    fallocate(fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, offset,
              sizeof *sampler_slot);
    void *slot = mmap(NULL, sizeof *sampler_slot, PROT_READ | PROT_WRITE,
                      MAP_SHARED, fd, offset);
    return slot == MAP_FAILED ? NULL : slot;
}

static void join(void)
{
    int saved_errno = errno;
    int fd = open(shared_path, O_RDWR | O_CLOEXEC);
    sampler_slot = fd >= 0 ? claim_slot(fd) : NULL;
    if (fd >= 0)
        close(fd);
    errno = saved_errno;
}

static void before_fork(void)
{
    pthread_mutex_lock(&lock);
}

static void in_parent(void)
{
    pthread_mutex_unlock(&lock);
}

/* What it inherited stays its parent's to account for. The old slot stays
 * mapped, but private, since a collector may yet clear a sample in it. */
static void in_child(void)
{
    struct tracking_slot *parents = sampler_slot;
    if (parents) {
        if (parents->used > 0)
            memset(sampler_buckets, 0, sizeof sampler_buckets);
        (void)mmap(parents, sizeof *parents, PROT_READ | PROT_WRITE,
                   MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
    }
    pool.first_spare = 0;
    pool.least_weight_bytes = 0;
    join();
    pthread_mutex_unlock(&lock);
}

void sampler_start(void)
{
    const char *path = getenv(SHARED_FILE_VARIABLE);
    if (!path || strlen(path) >= sizeof shared_path)
        return;
    memcpy(shared_path, path, strlen(path) + 1);
    pool.interval_ns = LEAST_INTERVAL_NS;
    pthread_atfork(before_fork, in_parent, in_child);
    join();
}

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

static void rebuild_links(void)
{
    /* A bucket that looks empty for a moment would lose a free, so none is
     * cleared until the new ones are ready. */
    static uint16_t fresh[SAMPLER_BUCKETS];
    memset(fresh, 0, sizeof fresh);
    pool.is_rebuilding = true;
    pool.first_spare = 0;
    for (uint32_t i = sampler_slot->used; i-- > 0;) {
        void *block = sampler_slot->samples[i].block;
        uint16_t *head = block ? &fresh[sampler_bucket(block) - sampler_buckets]
                               : &pool.first_spare;
        pool.links[i] = *head;
        *head = (uint16_t)(i + 1);
    }
    memcpy(sampler_buckets, fresh, sizeof fresh);
    pool.is_rebuilding = false;
}

/* A light sample is dropped, or comes to stand for those that were. So the
 * expected total stays the same. */
static bool survives(float *blocks, size_t bytes)
{
    float weight_bytes = *blocks * (float)bytes;
    if (weight_bytes >= pool.least_weight_bytes)
        return true;
    *blocks *= pool.least_weight_bytes / weight_bytes;
    return draw_share() * pool.least_weight_bytes < weight_bytes;
}

static void thin(void)
{
    for (size_t kept = TRACKING_SAMPLES; kept > TRACKING_SAMPLES / 4 * 3;) {
        pool.least_weight_bytes = GREATER(1.5F * pool.least_weight_bytes, 16);
        kept = 0;
        for (struct tracking_sample *at = sampler_slot->samples;
             at < sampler_slot->samples + TRACKING_SAMPLES; at++) {
            float blocks = at->blocks;
            if (at->block && !survives(&blocks, at->bytes))
                at->block = NULL;
            at->blocks = blocks;
            kept += at->block != NULL;
        }
    }
    rebuild_links();
}

static struct tracking_sample *insert(const struct tracking_sample *sample)
{
    if (!pool.first_spare && sampler_slot->used == TRACKING_SAMPLES)
        thin();
    uint32_t index =
        pool.first_spare ? pool.first_spare - 1U : sampler_slot->used++;
    if (pool.first_spare)
        pool.first_spare = pool.links[index];
    sampler_slot->samples[index] = *sample;
    pool.links[index] = *sampler_bucket(sample->block);
    *sampler_bucket(sample->block) = (uint16_t)(index + 1);
    return &sampler_slot->samples[index];
}

static void pace(size_t cell, int64_t start_ns, int64_t end_ns)
{
    int64_t since_ns = start_ns - pool.last_ns[cell];
    pool.last_ns[cell] = start_ns;
    if (since_ns < pool.interval_ns && pool.halvings[cell] < MOST_HALVINGS)
        pool.halvings[cell]++;
    for (; since_ns > 4 * pool.interval_ns && pool.halvings[cell] > 0;
         since_ns /= 4)
        pool.halvings[cell]--;

    /* A thread may have lost its CPU meanwhile. */
    pool.spent_ns += LESSER(end_ns - start_ns, 100 * US_NS);
    int64_t window_ns = end_ns - pool.paced_ns;
    if (window_ns < PACING_NS && pool.spent_ns * COST_DIVISOR < 2 * PACING_NS)
        return;
    if (pool.spent_ns * COST_DIVISOR > window_ns)
        pool.interval_ns = LESSER(2 * pool.interval_ns, SECOND_NS);
    else if (2 * pool.spent_ns * COST_DIVISOR < window_ns)
        pool.interval_ns = GREATER(pool.interval_ns / 4 * 3, LEAST_INTERVAL_NS);
    pool.paced_ns = end_ns;
    pool.spent_ns = 0;
}

struct unwinding {
    uintptr_t *frames;
    int count;
};

static _Unwind_Reason_Code add_frame(struct _Unwind_Context *context,
                                     void *untyped)
{
    /* Those of sampler_take and of the hook are left out. */
    struct unwinding *unwinding = untyped;
    if (unwinding->count >= 0)
        unwinding->frames[unwinding->count] = (uintptr_t)_Unwind_GetIP(context);
    return ++unwinding->count < TRACKING_FRAMES ? _URC_NO_REASON
                                                : _URC_END_OF_STACK;
}

NOINLINE struct tracking_sample *sampler_take(size_t cell, void *block,
                                              size_t bytes, size_t usable_bytes)
{
    sampler_countdowns[cell] = 0;
    if (!sampler_slot || thread.is_busy || bytes == 0)
        return NULL;
    if (!thread.random.state)
        thread.random.state =
            random_scramble((uintptr_t)&thread ^ (uint64_t)clock_now_ns());
    bool was_drawn = thread.drawn_with[cell] != NOT_DRAWN;
    unsigned halvings =
        was_drawn ? thread.drawn_with[cell] - 1U : pool.halvings[cell];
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
    int64_t start_ns = clock_now_ns();
    struct tracking_sample sample = {block, bytes, (float)(1U << halvings),
                                     (float)usable_bytes / (float)bytes};
    bool is_kept = survives(&sample.blocks, bytes);
    if (is_kept)
        _Unwind_Backtrace(add_frame, &(struct unwinding){sample.frames, -2});

    pthread_mutex_lock(&lock);
    struct tracking_sample *taken = is_kept ? insert(&sample) : NULL;
    pace(cell, start_ns, clock_now_ns());
    halvings = pool.halvings[cell];
    pthread_mutex_unlock(&lock);

    sampler_countdowns[cell] = draw_countdown(halvings);
    thread.drawn_with[cell] = (uint8_t)(halvings + 1);
    errno = saved_errno;
    thread.is_busy = false;
    return taken;
}

void sampler_refresh(void)
{
    int64_t now_ns = clock_read_ns(CLOCK_MONOTONIC_COARSE);
    if (!thread.refreshed_ns)
        thread.refreshed_ns = now_ns;
    if (now_ns - thread.refreshed_ns < REFRESH_NS || thread.is_busy ||
        pthread_mutex_trylock(&lock) != 0)
        return;
    thread.refreshed_ns = now_ns;
    int64_t overdue_ns = GREATER(REFRESH_NS, 4 * pool.interval_ns);
    for (size_t cell = 0; cell < SAMPLER_CELLS; cell++) {
        if (pool.halvings[cell] > 0 && now_ns - pool.last_ns[cell] > overdue_ns)
            pool.halvings[cell] = (uint8_t)GREATER(pool.halvings[cell] - 2, 0);
        if (thread.drawn_with[cell] > pool.halvings[cell] + 1) {
            thread.drawn_with[cell] = NOT_DRAWN;
            sampler_countdowns[cell] = 0;
        }
    }
    pthread_mutex_unlock(&lock);
}

void sampler_forget(void *block)
{
    /* Most blocks only share a bucket with one sample, and that needs no lock.
     */
    uint16_t *head = sampler_bucket(block), first = *head;
    if (!sampler_slot || thread.is_busy)
        return;
    bool is_anothers = first &&
                       sampler_slot->samples[first - 1].block != block &&
                       !pool.links[first - 1];
    if (is_anothers && !pool.is_rebuilding && *head == first)
        return;
    thread.is_busy = true;
    pthread_mutex_lock(&lock);
    while (*head && sampler_slot->samples[*head - 1].block != block)
        head = &pool.links[*head - 1];
    uint16_t found = *head;
    if (found) {
        *head = pool.links[found - 1];
        sampler_slot->samples[found - 1].block = NULL;
        pool.links[found - 1] = pool.first_spare;
        pool.first_spare = found;
    }
    pthread_mutex_unlock(&lock);
    thread.is_busy = false;
}

void sampler_tidy(void)
{
    pthread_mutex_lock(&lock);
    if (sampler_slot)
        rebuild_links();
    pthread_mutex_unlock(&lock);
}
