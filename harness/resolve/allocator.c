#include "harness/resolve/allocator.h"

void allocator_free(struct allocator *allocator)
{
    if (!allocator)
        return;
    spec_release(&allocator->spec);
    free(allocator->worker);
    words_free(&allocator->command);
    shape_release(&declaration_shape, &allocator->declared.heard);
    free(allocator->declared.keys);
    free(allocator->misbehaviour);
    free(allocator->bundled);
    free(allocator->companions);
    free(allocator->displaced);
    free(allocator->preload);
    free(allocator->prefix);
    free(allocator->forwarder);
    free(allocator->family);
    free(allocator->entries);
    free(allocator->programs_collector);
    free(allocator->libc_preload);
    words_free(&allocator->env);
    words_free(&allocator->doubts);
    for (size_t i = 0; i < allocator->file_count; i++)
        free(allocator->files[i].path);
    free(allocator->files);
    shape_release(&allocator_shape, &allocator->record);
    free(allocator);
}

void allocator_rely_on(struct allocator *allocator, const char *path)
{
    if (path)
        *APPEND(allocator->files, allocator->file_count) =
            (struct relied_file){text_copy(path), stamp_of(path)};
}

const struct relied_file *
allocator_changed_file(const struct allocator *allocator)
{
    for (size_t i = 0; i < allocator->file_count; i++)
        if (!stamp_equal(allocator->files[i].stamp,
                         stamp_of(allocator->files[i].path)))
            return &allocator->files[i];
    return NULL;
}
