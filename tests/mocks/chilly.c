/* As fast as glibc when left alone, but it pays 4 ms of CPU time whenever it is
 * resumed, as an allocator would that depends on warm caches. */
#include <signal.h>
#include <time.h>

#include "tests/mocks/mock.h"

static int64_t cpu_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

static void warm_up(int number)
{
    (void)number;
    int64_t end_ns = cpu_ns() + 4000000;
    while (cpu_ns() < end_ns)
        continue;
}

__attribute__((constructor)) static void catch_resumption(void)
{
    sigaction(
        SIGCONT,
        &(struct sigaction){.sa_handler = warm_up, .sa_flags = SA_RESTART},
        NULL);
}

void *malloc(size_t bytes)
{
    return libc_malloc(bytes);
}

MOCK_PLAIN_FREE
