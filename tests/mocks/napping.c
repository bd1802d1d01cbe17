/* Sleeps for MOCK_NAP_US microseconds, 2,000 by default, at every 20,000th
 * call. */
#include "tests/mocks/mock.h"

void *malloc(size_t bytes)
{
    static unsigned long calls;
    if (++calls % 20000 == 0) {
        const char *nap_us = getenv("MOCK_NAP_US");
        usleep(nap_us ? (useconds_t)strtoul(nap_us, NULL, 10) : 2000);
    }
    return libc_malloc(bytes);
}

MOCK_PLAIN_FREE
