/* Takes twice the memory asked for. */
#include "tests/mocks/mock.h"

void *malloc(size_t bytes)
{
    return libc_malloc(2 * bytes);
}

MOCK_PLAIN_FREE
