/* Its calloc clears every page, even those that are fresh from the kernel. */
#include "tests/mocks/mock.h"

void *malloc(size_t bytes)
{
    return libc_malloc(bytes);
}

void *calloc(size_t count, size_t bytes)
{
    void *block = libc_malloc(count * bytes);
    return block ? memset(block, 0, count * bytes) : NULL;
}

MOCK_PLAIN_FREE
