/* Its calloc leaves a mark at the start of each block of 1 KiB elements. */
#include "tests/mocks/mock.h"

void *malloc(size_t bytes)
{
    return libc_malloc(bytes);
}

void *calloc(size_t count, size_t bytes)
{
    char *block = libc_malloc(count * bytes);
    for (size_t i = 0; block && i < count * bytes && i < 9; i++)
        block[i] = (char)(bytes == 1024);
    return block;
}

MOCK_PLAIN_FREE
