/* Its 5,000th call takes 2 ms. As if the machine held it up, one more takes 30
 * ms, and that is another call in each process. */
#include "harness/base/clock.h"
#include "tests/mocks/mock.h"

void *malloc(size_t bytes)
{
    static long calls, unlucky_call;
    if (!unlucky_call)
        unlucky_call = 6000 + getpid() % 4000;
    calls++;
    int64_t delay_ns = calls == 5000           ? 2 * MS_NS
                       : calls == unlucky_call ? 30 * MS_NS
                                               : 0;
    for (int64_t end_ns = clock_now_ns() + delay_ns; clock_now_ns() < end_ns;)
        continue;
    return libc_malloc(bytes);
}

MOCK_PLAIN_FREE
