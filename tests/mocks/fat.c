/* Takes twice the room that each small block needs, and then some. */
#include "tests/mocks/mock.h"

void *malloc(size_t bytes)
{
    return libc_malloc(bytes < 4096 ? 2 * bytes + 64 : bytes);
}

MOCK_PLAIN_FREE
