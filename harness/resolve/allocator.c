#include "harness/resolve/allocator.h"

void allocator_free(struct allocator *allocator)
{
    if (!allocator)
        return;
    spec_release(&allocator->spec);
    free(allocator->worker);
    free(allocator->bundled);
    free(allocator->preload);
    free(allocator->prefix);
    free(allocator->family);
    words_free(&allocator->env);
    words_free(&allocator->doubts);
    shape_release(&allocator_shape, &allocator->record);
    free(allocator);
}
