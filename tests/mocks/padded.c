/* Does a set amount of extra work: MOCK_PADDING steps for every 64 calls. */
#include "tests/mocks/mock.h"

static unsigned long padding;

__attribute__((constructor)) static void read_padding(void)
{
    const char *text = getenv("MOCK_PADDING");
    padding = text ? strtoul(text, NULL, 10) : 0;
}

void *malloc(size_t bytes)
{
    static _Thread_local unsigned long calls
        __attribute__((tls_model("initial-exec")));
    if (++calls % 64 == 0) {
        /* Each step waits for the last, so its cost is the same everywhere. */
        unsigned long value = calls;
        for (unsigned long i = 0; i < padding; i++) {
            value *= value;
            __asm__ volatile("" : "+r"(value));
        }
    }
    return libc_malloc(bytes);
}

MOCK_PLAIN_FREE
