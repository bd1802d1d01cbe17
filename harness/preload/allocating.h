/* What hooks.h offers to the other files of the library that includes it. */
#ifndef GCBENCH_PRELOAD_ALLOCATING_H
#define GCBENCH_PRELOAD_ALLOCATING_H

#include "harness/preload/preload.h"

#pragma GCC visibility push(hidden)

/* Set while the allocator runs. What it allocates or maps then is its own. */
extern THREAD_OWN bool hooks_are_in_allocator;

/* Looks the allocator up, if that is yet to be done. False while it is under
 * way. */
bool hooks_bind(void);

/* As malloc, or as memalign if `alignment` is not 0. */
void *hooks_allocate(size_t bytes, size_t alignment, void *caller);
void hooks_release(void *block);

/* Whether it is in the file of the malloc in use, or of the one under that. */
bool hooks_is_allocators(const void *code);

#pragma GCC visibility pop

#endif
