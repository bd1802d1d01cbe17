/* Preloaded into a program that uses libgc, for a soak. Live bytes are what the
 * collector finds reachable, and it clears a sample itself when its block dies.
 */
#include <gc/gc.h>
#include <gc/gc_mark.h>

#include "harness/base/clock.h"
#include "harness/preload/preload.h"
#include "harness/preload/sampler.h"

/* After a count or a collection of its own, it rests this many times as long.
 */
enum { REST_FACTOR = 25 };
#define LEAST_REST_NS (40 * MS_NS)

static struct {
    void *(*malloc)(size_t bytes);
    void *(*malloc_atomic)(size_t bytes);
    void (*collect)(void);
    void (*enumerate)(GC_reachable_object_proc visit, void *context);
    int (*register_link)(void **link, const void *block);
} libgc;

static int64_t next_count_ns;
static _Atomic intptr_t next_collection_ms;

static void GC_CALLBACK add_object(void *object, size_t bytes, void *total)
{
    (void)object;
    *(intptr_t *)total += (intptr_t)bytes;
}

/* The collector holds its lock. */
static void GC_CALLBACK on_event(GC_EventType event)
{
    int64_t start_ns = clock_now_ns();
    if (event != GC_EVENT_RECLAIM_END || !sampler_slot ||
        start_ns < next_count_ns)
        return;
    intptr_t total_bytes = 0;
    libgc.enumerate(add_object, &total_bytes);
    sampler_slot->live_bytes = total_bytes;
    next_count_ns = start_ns + REST_FACTOR * (clock_now_ns() - start_ns);
}

static NOINLINE void bind_libgc(void)
{
    /* A plug-in may have brought it, out of the loader's global sight. */
    void *library = preload_next("GC_malloc")
                        ? RTLD_NEXT
                        : dlopen("libgc.so.1", RTLD_LAZY | RTLD_NOLOAD);
    if (!library)
        return;
#define FIND(name) (union symbol){.address = dlsym(library, name)}.function
    libgc.collect = FIND("GC_gcollect");
    libgc.enumerate = (void (*)(GC_reachable_object_proc, void *))FIND(
        "GC_enumerate_reachable_objects_inner");
    libgc.register_link = (int (*)(void **, const void *))FIND(
        "GC_general_register_disappearing_link");
    libgc.malloc_atomic = (void *(*)(size_t))FIND("GC_malloc_atomic");
    libgc.malloc = (void *(*)(size_t))FIND("GC_malloc");
    void (*listen)(GC_on_collection_event_proc) = (void (*)(
        GC_on_collection_event_proc))FIND("GC_set_on_collection_event");
    if (listen && libgc.enumerate)
        listen(on_event);
}

/* A growing heap is collected ever more rarely, too rarely to show a trend. */
static NOINLINE void collect_if_due(void)
{
    static _Atomic intptr_t origin_s;
    int64_t start_ns = clock_now_ns();
    if (!origin_s)
        origin_s = (intptr_t)(start_ns / SECOND_NS);
    intptr_t now_ms = (intptr_t)(start_ns / MS_NS - (int64_t)origin_s * 1000),
             due_ms = next_collection_ms;
    if (now_ms < due_ms || !atomic_compare_exchange_strong(&next_collection_ms,
                                                           &due_ms, INTPTR_MAX))
        return;
    libgc.collect();
    sampler_tidy();
    sampler_refresh();
    int64_t rest_ns = REST_FACTOR * (clock_now_ns() - start_ns);
    next_collection_ms =
        now_ms + (intptr_t)(GREATER(rest_ns, LEAST_REST_NS) / MS_NS);
}

static ALWAYS_INLINE void *note(void *block, size_t bytes, const void *caller)
{
    size_t cell = sampler_cell(caller, bytes);
    if (!block || !sampler_is_due(cell))
        return block;
    collect_if_due();
    /* A block takes whole granules, and a byte more for a pointer past its end.
     */
    size_t granule_bytes = 2 * sizeof(void *);
    struct tracking_sample *sample = sampler_take(
        cell, block, bytes, (bytes / granule_bytes + 1) * granule_bytes);
    if (sample)
        libgc.register_link(&sample->block, block);
    return block;
}

void *tracked_malloc(size_t bytes) REPLACES("GC_malloc");
void *tracked_malloc_atomic(size_t bytes) REPLACES("GC_malloc_atomic");

void *tracked_malloc(size_t bytes)
{
    if (UNLIKELY(!libgc.malloc))
        bind_libgc();
    return libgc.malloc
               ? note(libgc.malloc(bytes), bytes, __builtin_return_address(0))
               : NULL;
}

void *tracked_malloc_atomic(size_t bytes)
{
    if (UNLIKELY(!libgc.malloc))
        bind_libgc();
    return libgc.malloc ? note(libgc.malloc_atomic(bytes), bytes,
                               __builtin_return_address(0))
                        : NULL;
}

__attribute__((constructor)) static void start(void)
{
    sampler_start();
    bind_libgc();
    dlerror();
}
