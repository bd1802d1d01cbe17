/* Preloaded to try a change of code: a collection that gives memory back, twice
 * a second. It is made within the program's next allocation, since one from
 * another thread would cut the program's sleeps short. */
#include "allocators/bdwgc/preload/hooks.h"
#include "harness/preload/periodic.h"

static atomic_bool is_due;

static void mark_due(void)
{
    is_due = true;
}

static ALWAYS_INLINE void on_allocation(void *block, size_t bytes, bool is_list,
                                        const void *caller)
{
    (void)block, (void)bytes, (void)is_list, (void)caller;
    if (UNLIKELY(is_due) && atomic_exchange(&is_due, false))
        LIBGC(GC_gcollect_and_unmap)();
}

__attribute__((constructor)) static void start(void)
{
    periodic_start(mark_due, SECOND_NS / 2);
}
