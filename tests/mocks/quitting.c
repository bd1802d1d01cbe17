/* Ends the process as if all were well. */
#include "tests/mocks/mock.h"

void *malloc(size_t bytes)
{
    if (mock_is_due())
        _exit(0);
    return libc_malloc(bytes);
}

MOCK_PLAIN_FREE
