/* Never reuses a block. It needs nothing of glibc, so it builds for musl too.
 */
#include <stdlib.h>
#include <string.h>

enum { ALIGNMENT = 16 };

static _Alignas(ALIGNMENT) char heap[1 << 24];
static size_t used_bytes;

void *malloc(size_t bytes)
{
    void *block = heap + used_bytes;
    used_bytes += (bytes + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    return block;
}

void *calloc(size_t count, size_t bytes)
{
    return malloc(count * bytes);
}

void *realloc(void *block, size_t bytes)
{
    return block ? memmove(malloc(bytes), block, bytes) : malloc(bytes);
}

void free(void *block)
{
    (void)block;
}
