/* Damages the last large block whenever another block is asked for. */
#include "tests/mocks/mock.h"

enum { LARGE_BYTES = 4096 };
static char *large;

void *malloc(size_t bytes)
{
    if (large)
        large[8] = 0x55;
    char *block = libc_malloc(bytes);
    if (bytes >= LARGE_BYTES)
        large = block;
    return block;
}

void free(void *block)
{
    if (block == large)
        large = NULL;
    libc_free(block);
}
