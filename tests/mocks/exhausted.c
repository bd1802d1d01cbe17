#include "tests/mocks/mock.h"

void *malloc(size_t bytes)
{
    return mock_is_due() ? NULL : libc_malloc(bytes);
}

MOCK_PLAIN_FREE
