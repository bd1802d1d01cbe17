#include "arrays/array.h"

#include <string.h>

/* Element 0 is infinity, as in the original. */
static inline double element(size_t index)
{
    return 1.0 / (double)(ptrdiff_t)index;
}

double *array_new(struct heap *heap, size_t length)
{
    double *array = heap_alloc_data(heap, length * sizeof *array);
    for (size_t i = 0; i < length / 2; i++)
        array[i] = element(i);
    return array;
}

bool array_verify(const double *array, size_t length, uint64_t *sum)
{
    for (size_t i = 0; i < length / 2; i++) {
        union {
            double real;
            uint64_t bits;
        } found = {array[i]}, expected = {element(i)};
        if (found.bits != expected.bits)
            return false;
        *sum += found.bits;
    }
    return true;
}
