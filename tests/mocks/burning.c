/* Does nothing wrong in a call, but keeps a thread of its own busy half the
 * time. */
#include <pthread.h>

#include "harness/base/clock.h"
#include "tests/mocks/mock.h"

static void *burn(void *unused)
{
    for (;; usleep(1000))
        for (int64_t end_ns = clock_now_ns() + MS_NS; clock_now_ns() < end_ns;)
            continue;
    return unused;
}

__attribute__((constructor)) static void start(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, burn, NULL);
}

void *malloc(size_t bytes)
{
    return libc_malloc(bytes);
}

MOCK_PLAIN_FREE
