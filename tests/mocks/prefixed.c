/* Exports only prefixed names, as some builds of mimalloc do. */
#include "tests/mocks/mock.h"

void *mi_malloc(size_t bytes);
void mi_free(void *block);
int mi_version(void);
void *own_malloc(size_t bytes) __attribute__((alias("mi_malloc")));
void own_free(void *block) __attribute__((alias("mi_free")));

void *mi_malloc(size_t bytes)
{
    /* Shows that these are called, and not libc's. */
    return getenv("MOCK_EXHAUSTED") ? NULL : libc_malloc(bytes);
}

void mi_free(void *block)
{
    libc_free(block);
}

int mi_version(void)
{
    return 30401;
}
