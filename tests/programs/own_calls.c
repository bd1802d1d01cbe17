/* Makes and frees blocks of 777 bytes through one allocator's own calls, and
 * prints how many. It must be linked to that allocator.
 *
 *     own_calls jemalloc|mimalloc|tcmalloc|libc */
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define WEAK __attribute__((weak))
WEAK void *mallocx(size_t, int), *rallocx(void *, size_t, int);
WEAK void dallocx(void *, int), sdallocx(void *, size_t, int);
WEAK void *mi_zalloc(size_t), *mi_new(size_t), *mi_heap_new(void),
    *mi_heap_malloc_aligned(void *, size_t, size_t),
    *mi_reallocn(void *, size_t, size_t);
WEAK void mi_free(void *), mi_free_size(void *, size_t),
    mi_heap_destroy(void *);
WEAK void *tc_calloc(size_t, size_t), *tc_newarray(size_t);
WEAK void tc_free(void *), tc_deletearray_sized(void *, size_t);
WEAK void *__libc_malloc(size_t), __libc_free(void *);

enum { BYTES = 777, JEMALLOC_BYTES = 896 };

static int of_jemalloc(void)
{
    void *block = mallocx(BYTES, 0);
    /* Another malloc would round it to another size. */
    if (malloc_usable_size(block) != JEMALLOC_BYTES)
        abort();
    free(block);
    sdallocx(malloc(BYTES), BYTES, 0);
    dallocx(rallocx(malloc(1), BYTES, 0), 0);
    return 3;
}

static int of_mimalloc(void)
{
    free(mi_zalloc(BYTES));
    mi_free_size(mi_new(BYTES), BYTES);
    mi_free(mi_reallocn(malloc(1), 7, BYTES / 7));
    void *heap = mi_heap_new();
    mi_heap_malloc_aligned(heap, BYTES, 64);
    mi_heap_destroy(heap);
    return 4;
}

static int of_tcmalloc(void)
{
    free(tc_calloc(7, BYTES / 7));
    tc_deletearray_sized(tc_newarray(BYTES), BYTES);
    tc_free(malloc(BYTES));
    return 3;
}

static int of_libc(void)
{
    free(__libc_malloc(BYTES));
    __libc_free(malloc(BYTES));
    free(pvalloc(BYTES));
    return 3;
}

int main(int argc, char **argv)
{
    const char *name = argc > 1 ? argv[1] : "";
    printf("%d\n", strcmp(name, "jemalloc") == 0   ? of_jemalloc()
                   : strcmp(name, "mimalloc") == 0 ? of_mimalloc()
                   : strcmp(name, "tcmalloc") == 0 ? of_tcmalloc()
                                                   : of_libc());
    return 0;
}
