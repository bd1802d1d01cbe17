/*
 * Preloaded into a user's program, to keep the tables by which the driver tells
 * where its memory is. It sizes each block as the allocator does, since a free
 * can ask for that as well.
 */
#include <pthread.h>

#include "harness/base/clock.h"
#include "harness/preload/hooks.h"
#include "harness/preload/map_hooks.h"
#include "harness/preload/page_table.h"
#include "harness/preload/sampler.h"

static void hook_start(void)
{
    map_hooks_bind();
    const char *flag = dlsym(RTLD_DEFAULT, "__libc_single_threaded");
    if (flag)
        page_table_is_single_threaded = flag;
    else
        dlerror();
    TABLES = tables_map(sizeof *TABLES);
}

static ALWAYS_INLINE void forget_sample(uintptr_t address)
{
    if (UNLIKELY(atomic_load_explicit(sampler_filter(address),
                                      memory_order_relaxed)))
        sampler_forget(address);
}

/* A block that stays in place changes only at its end, so that growing a large
 * one by small steps stays cheap. */
static void count_resizing(struct hooked_block made, size_t usable_bytes)
{
    uintptr_t old = (uintptr_t)made.old_block;
    if (made.block == made.old_block && usable_bytes >= made.note) {
        page_table_add(old + made.note, usable_bytes - made.note);
    } else if (made.block == made.old_block) {
        page_table_remove(old + usable_bytes, made.note - usable_bytes);
    } else if (made.block || made.bytes == 0) {
        page_table_add((uintptr_t)made.block, usable_bytes);
        page_table_remove(old, made.note);
    }
}

static ALWAYS_INLINE void hook_after_allocation(struct hooked_block made)
{
    if (UNLIKELY(!TABLES))
        return;
    size_t usable_bytes = made.block ? next.usable_size(made.block) : 0;
    if (made.call == HOOK_REALLOC)
        count_resizing(made, usable_bytes);
    else
        page_table_add((uintptr_t)made.block, usable_bytes);
    size_t cell = sampler_cell(made.caller, made.bytes);
    if (made.block && sampler_is_due(cell))
        sampler_take(cell, (uintptr_t)made.block,
                     (struct tracking_sample){.bytes = made.bytes,
                                              .usable_bytes = usable_bytes});
}

static ALWAYS_INLINE void hook_before_free(void *block)
{
    if (UNLIKELY(!TABLES))
        return;
    page_table_remove((uintptr_t)block, next.usable_size(block));
    forget_sample((uintptr_t)block);
}

static ALWAYS_INLINE size_t hook_before_realloc(void *block)
{
    if (UNLIKELY(!TABLES))
        return 0;
    forget_sample((uintptr_t)block);
    return next.usable_size(block);
}

static void note_fork(void)
{
    TABLES->head.forked_ns = clock_now_ns();
}

__attribute__((constructor)) static void start(void)
{
    if (hooks_bind() && TABLES)
        pthread_atfork(NULL, NULL, note_fork);
}
