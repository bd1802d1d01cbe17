/* Stalls for 20 ms in every 20,000th free. */
#include "tests/mocks/mock.h"

void *malloc(size_t bytes)
{
    return libc_malloc(bytes);
}

void free(void *block)
{
    static unsigned long calls;
    if (++calls % 20000 == 0)
        usleep(20000);
    libc_free(block);
}
