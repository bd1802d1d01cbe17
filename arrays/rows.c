#include "arrays/rows.h"

#include "allocators/heap.h"

struct row {
    struct row *next;
};

static size_t row_bytes(uint64_t index)
{
    return 32 + 16 * (size_t)(index % 4);
}

NOINLINE void rows_fetch_and_drop(struct mutator *self, uint64_t count)
{
    struct heap *heap = self->heap;
    struct row *rows = NULL;
    HEAP_ROOT(heap, rows);
    uint64_t bytes = 0;
    for (uint64_t i = 0; i < count; i++) {
        struct row *row = heap_alloc_object(heap, row_bytes(i), 1);
        row->next = rows;
        rows = row;
        bytes += row_bytes(i);
    }
    ledger_garbage(self->ledger, count, bytes, bytes);
    for (struct row *next; HEAP_NEEDS_RELEASE && rows; rows = next) {
        next = rows->next;
        heap_release(heap, rows, row_bytes(--count));
    }
}
