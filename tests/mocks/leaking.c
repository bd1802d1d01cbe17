/* Ignores one free in every 64. */
#include "tests/mocks/mock.h"

void *malloc(size_t bytes)
{
    return libc_malloc(bytes);
}

void free(void *block)
{
    static _Thread_local unsigned calls
        __attribute__((tls_model("initial-exec")));
    if (++calls % 64 != 0)
        libc_free(block);
}
