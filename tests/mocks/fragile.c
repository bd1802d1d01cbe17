/* Crashes if it is ever stopped and resumed. */
#include <signal.h>

#include "tests/mocks/mock.h"

static void crash(int number)
{
    (void)number;
    abort();
}

__attribute__((constructor)) static void catch_resumption(void)
{
    signal(SIGCONT, crash);
}

void *malloc(size_t bytes)
{
    return libc_malloc(bytes);
}

MOCK_PLAIN_FREE
