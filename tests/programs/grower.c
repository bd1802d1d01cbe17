/* Handles a request every millisecond by the clock, amid much churn, until it
 * is stopped.
 *
 *     grower steady|leak|thread|threads|cache|fragment
 *
 * A leak is of LEAK_BYTES a request: 200,000 bytes a second. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "harness/base/clock.h"
#include "harness/base/random.h"

enum {
    LEAK_BYTES = 200,
    SCRATCH_BLOCKS = 200,
    CACHE_ENTRIES = 200,
    THREADS = 4
};

static void *volatile kept;

static NOINLINE void *checked_malloc(size_t bytes)
{
    void *block = malloc(bytes);
    if (!block)
        abort();
    return memset(block, 1, bytes);
}

static NOINLINE void *parse_request(void *random)
{
    void *blocks[SCRATCH_BLOCKS];
    for (size_t i = 0; i < SCRATCH_BLOCKS; i++)
        blocks[i] = checked_malloc(1 + random_below(random, 500));
    for (size_t i = 0; i < SCRATCH_BLOCKS; i++)
        free(blocks[i]);
    return NULL;
}

static NOINLINE void remember_session(void)
{
    kept = checked_malloc(LEAK_BYTES);
}

static NOINLINE void cache_reply(struct random *random)
{
    static void *entries[CACHE_ENTRIES];
    void **entry = &entries[random_below(random, CACHE_ENTRIES)];
    free(*entry);
    *entry = checked_malloc(4000);
}

/* It starts with many small blocks, and frees all but a few that pin their
 * pages, as fast as it takes large ones that cannot reuse the holes. */
static NOINLINE void fragment_heap(int64_t request)
{
    enum { SMALL_BYTES = 2000, SMALL_BLOCKS = 20000, FREED_AT_ONCE = 3 };
    static void *small[SMALL_BLOCKS];
    for (size_t i = 0; request == 0 && i < SMALL_BLOCKS; i++)
        small[i] = checked_malloc(SMALL_BYTES);
    size_t first = (size_t)request * 2 * FREED_AT_ONCE;
    if (first + 2 * FREED_AT_ONCE > SMALL_BLOCKS)
        return;
    for (size_t i = 0; i < FREED_AT_ONCE; i++)
        free(small[first + 2 * i]);
    kept = checked_malloc(FREED_AT_ONCE * SMALL_BYTES);
}

static void *serve(void *untyped_mode)
{
    const char *mode = untyped_mode;
    struct random random = {(uint64_t)getpid()};
    int64_t start_ns = clock_now_ns();
    for (int64_t request = 0;; request++) {
        struct timespec due = clock_timespec(start_ns + request * MS_NS);
        clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &due, NULL);
        pthread_t helper;
        if (strcmp(mode, "threads") == 0 &&
            pthread_create(&helper, NULL, parse_request, &random) == 0)
            pthread_join(helper, NULL);
        else
            parse_request(&random);
        if (strcmp(mode, "leak") == 0)
            remember_session();
        if (strcmp(mode, "cache") == 0)
            cache_reply(&random);
        if (strcmp(mode, "fragment") == 0)
            fragment_heap(request);
    }
    return NULL;
}

int main(int argc, char **argv)
{
    static char steady[] = "steady", leak[] = "leak";
    char *mode = argc > 1 ? argv[1] : steady;
    if (strcmp(mode, "thread") == 0) {
        pthread_t threads[THREADS];
        for (size_t i = 0; i < THREADS; i++)
            pthread_create(&threads[i], NULL, serve, i == 2 ? leak : steady);
        mode = steady;
    }
    serve(mode);
    return 0;
}
