/* Stalls for the first 20 ms of every 200, by the clock. */
#include "harness/base/clock.h"
#include "tests/mocks/mock.h"

void *malloc(size_t bytes)
{
    while (clock_now_ns() % (200 * MS_NS) < 20 * MS_NS)
        continue;
    return libc_malloc(bytes);
}

MOCK_PLAIN_FREE
