#include "tests/mocks/mock.h"

void *malloc(size_t bytes)
{
    if (mock_is_due()) {
        fputs("mock: giving up\n", stderr);
        abort();
    }
    return libc_malloc(bytes);
}

MOCK_PLAIN_FREE
