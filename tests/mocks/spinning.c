/* Wastes time on every call. */
#include "tests/mocks/mock.h"

void *malloc(size_t bytes)
{
    for (volatile int i = 0; i < 100; i++)
        continue;
    return libc_malloc(bytes);
}

MOCK_PLAIN_FREE
