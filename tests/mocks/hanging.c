#include "tests/mocks/mock.h"

void *malloc(size_t bytes)
{
    while (mock_is_due())
        pause();
    return libc_malloc(bytes);
}

MOCK_PLAIN_FREE
