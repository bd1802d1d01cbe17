/* Every call of a malloc, each only with mimalloc's prefix. MOCK_EXHAUSTED
 * shows that they are the ones that are called. */
#include <dlfcn.h>
#include <errno.h>
#include <unistd.h>

#include "tests/mocks/mock.h"

void *libc_calloc(size_t count, size_t bytes) __asm__("__libc_calloc");
void *libc_memalign(size_t alignment, size_t bytes) __asm__("__libc_memalign");

void *mi_malloc(size_t bytes), *mi_calloc(size_t count, size_t bytes),
    *mi_realloc(void *block, size_t bytes), *mi_valloc(size_t bytes),
    *mi_memalign(size_t alignment, size_t bytes), mi_free(void *block);
void *mi_pvalloc(size_t bytes) __attribute__((alias("mi_valloc")));
void *mi_aligned_alloc(size_t alignment, size_t bytes)
    __attribute__((alias("mi_memalign")));
int mi_posix_memalign(void **block, size_t alignment, size_t bytes);
size_t mi_usable_size(void *block);

void *mi_malloc(size_t bytes)
{
    return bytes > 1000000 && getenv("MOCK_EXHAUSTED") ? NULL
                                                       : libc_malloc(bytes);
}

void *mi_calloc(size_t count, size_t bytes)
{
    return libc_calloc(count, bytes);
}

void *mi_realloc(void *block, size_t bytes)
{
    return libc_realloc(block, bytes);
}

void mi_free(void *block)
{
    libc_free(block);
}

void *mi_valloc(size_t bytes)
{
    return libc_memalign((size_t)getpagesize(), bytes);
}

void *mi_memalign(size_t alignment, size_t bytes)
{
    return alignment & (alignment - 1) ? NULL : libc_memalign(alignment, bytes);
}

int mi_posix_memalign(void **block, size_t alignment, size_t bytes)
{
    if (alignment < sizeof(void *) || alignment & (alignment - 1))
        return EINVAL;
    *block = libc_memalign(alignment, bytes);
    return *block ? 0 : ENOMEM;
}

size_t mi_usable_size(void *block)
{
    size_t (*of_libc)(void *block);
    *(void **)&of_libc = dlsym(RTLD_NEXT, "malloc_usable_size");
    return of_libc(block);
}
