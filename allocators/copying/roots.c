#include "allocators/copying/roots.h"

#include "allocators/heap.h"

enum { MAX_RANGES = 16 };

static void **scoped[HEAP_MAX_SCOPED_ROOTS];

static struct range {
    char *first;
    size_t count, stride_bytes;
} ranges[MAX_RANGES];
static size_t range_count;

void roots_start(struct heap *heap)
{
    heap->next_root = scoped;
}

void backend_add_roots(void **first, size_t count, size_t stride_bytes)
{
    if (range_count == MAX_RANGES)
        record_fail("crashed", "the workload has too many ranges of roots");
    ranges[range_count++] = (struct range){(char *)first, count, stride_bytes};
}

void roots_visit(const struct heap *heap, void (*visit)(void **slot))
{
    for (void ***root = scoped; root < heap->next_root; root++)
        visit(*root);
    for (const struct range *range = ranges; range < ranges + range_count;
         range++)
        for (size_t i = 0; i < range->count; i++)
            visit((void *)(range->first + i * range->stride_bytes));
}
