/* Makes a library that defines only mi_malloc and the like the malloc of a
 * program. The loader binds these names to it, so a call costs one more jump.
 */
#include "harness/preload/preload.h"

#define FORWARD(type, name, target, parameters, ...)                           \
    type mi_##target parameters __attribute__((visibility("default")));        \
    type forward_##name parameters REPLACES(#name);                            \
    type forward_##name parameters                                             \
    {                                                                          \
        return mi_##target(__VA_ARGS__);                                       \
    }

// clang-format off
FORWARD(void *, malloc, malloc, (size_t bytes), bytes)
FORWARD(void *, calloc, calloc, (size_t count, size_t bytes), count, bytes)
FORWARD(void *, realloc, realloc, (void *block, size_t bytes), block, bytes)
FORWARD(void *, valloc, valloc, (size_t bytes), bytes)
FORWARD(void *, pvalloc, pvalloc, (size_t bytes), bytes)
FORWARD(size_t, malloc_usable_size, usable_size, (void *block), block)
FORWARD(void *, memalign, memalign, (size_t step, size_t bytes), step, bytes)
FORWARD(void *, aligned_alloc, aligned_alloc, (size_t step, size_t bytes),
        step, bytes)
FORWARD(int, posix_memalign, posix_memalign,
        (void **block, size_t step, size_t bytes), block, step, bytes)
// clang-format on

void mi_free(void *block) __attribute__((visibility("default")));
void forward_free(void *block) REPLACES("free");

void forward_free(void *block)
{
    mi_free(block);
}
