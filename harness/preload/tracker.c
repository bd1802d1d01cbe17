/*
 * Preloaded into a user's program for a soak. It counts live bytes by the
 * allocator's own size of each block, which a free can ask for as well.
 */
#include <pthread.h>

#include "harness/preload/hooks.h"
#include "harness/preload/sampler.h"

/* A thread adds to the shared count once it is this far from it. */
enum { MOST_UNSHARED_BYTES = 4096 };

static THREAD_OWN struct {
    intptr_t unshared_bytes;
    intptr_t
        allowance_bytes; /* 0 until it has a farewell, and again after that. */
    bool has_farewell;
    bool is_asking_size;
} thread;

static pthread_key_t farewell_key;

static NOINLINE void share_count(void)
{
    if (!sampler_slot)
        return;
    atomic_fetch_add_explicit(&sampler_slot->live_bytes, thread.unshared_bytes,
                              memory_order_relaxed);
    thread.unshared_bytes = 0;
    if (!thread.has_farewell) {
        thread.has_farewell = true;
        thread.allowance_bytes = MOST_UNSHARED_BYTES;
        pthread_setspecific(farewell_key, &thread);
    }
    sampler_refresh();
}

/* Otherwise each thread that ends would leave a little error, like a leak. */
static void bid_farewell(void *unused)
{
    (void)unused;
    thread.allowance_bytes = 0;
    share_count();
}

static ALWAYS_INLINE void count(intptr_t bytes)
{
    thread.unshared_bytes += bytes;
    if (UNLIKELY((uintptr_t)(thread.unshared_bytes + thread.allowance_bytes) >
                 (uintptr_t)(2 * thread.allowance_bytes)))
        share_count();
}

/* An allocator may allocate to answer, as tcmalloc does the first time. Such
 * blocks are its own, and count for nothing. */
static ALWAYS_INLINE size_t usable_size(void *block)
{
    if (UNLIKELY(thread.is_asking_size))
        return 0;
    thread.is_asking_size = true;
    size_t bytes = next.usable_size(block);
    thread.is_asking_size = false;
    return bytes;
}

static ALWAYS_INLINE void hook_after_allocation(struct hooked_block made)
{
    if (!made.block) {
        if (made.bytes > 0)
            count((intptr_t)usable_size(made.old_block));
        return;
    }
    size_t usable_bytes = usable_size(made.block);
    count((intptr_t)usable_bytes);
    size_t cell = sampler_cell(made.caller, made.bytes);
    if (sampler_is_due(cell))
        sampler_take(cell, made.block, made.bytes, usable_bytes);
}

static ALWAYS_INLINE void hook_before_free(void *block)
{
    count(-(intptr_t)usable_size(block));
    if (UNLIKELY(*sampler_bucket(block)))
        sampler_forget(block);
}

static ALWAYS_INLINE void hook_before_realloc(void *block)
{
    hook_before_free(block);
}

__attribute__((constructor)) static void start(void)
{
    pthread_key_create(&farewell_key, bid_farewell);
    sampler_start();
}
