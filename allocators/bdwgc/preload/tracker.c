/* Added to the tracker for a program that uses libgc. Live bytes in that heap
 * are what the collector finds reachable, and it ends a sample itself when its
 * block dies. */
#include <gc/gc.h>
#include <gc/gc_mark.h>

#include "harness/base/clock.h"
#include "harness/preload/allocating.h"
#include "harness/preload/map_hooks.h"
#include "harness/preload/sampler.h"

/* After a count or a collection of its own, it rests this many times as long.
 */
enum { REST_FACTOR = 25 };
#define LEAST_REST_NS (40 * MS_NS)

static struct {
    void *(*malloc)(size_t bytes);
    void *(*malloc_atomic)(size_t bytes);
    void (*free)(void *block);
    void (*collect)(void);
    void (*enumerate)(GC_reachable_object_proc visit, void *context);
    int (*register_link)(void **link, const void *block);
} libgc;

/* libgc keeps one listener, so the program's is called from the tracker's. */
static GC_on_collection_event_proc programs_listener;

static int64_t next_count_ns;
static _Atomic intptr_t next_collection_ms;

static void GC_CALLBACK add_object(void *object, size_t bytes, void *total)
{
    (void)object;
    *(size_t *)total += bytes;
}

/* The collector holds its lock. */
static void GC_CALLBACK on_event(GC_EventType event)
{
    static int64_t began_ns;
    if (programs_listener)
        programs_listener(event);
    int64_t now_ns = clock_now_ns();
    if (event == GC_EVENT_PRE_STOP_WORLD || event == GC_EVENT_START)
        began_ns = now_ns;
    if (event != GC_EVENT_RECLAIM_END || !TABLES)
        return;
    TABLES->head.collected_ns = began_ns;
    if (now_ns < next_count_ns)
        return;
    size_t total_bytes = 0;
    libgc.enumerate(add_object, &total_bytes);
    TABLES->head.reachable_bytes = total_bytes;
    TABLES->head.counted_ns = now_ns;
    next_count_ns = now_ns + REST_FACTOR * (clock_now_ns() - now_ns);
}

static NOINLINE void bind_libgc(void)
{
    map_hooks_collector = "libgc.so";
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
    /* Unlike a short link, it outlasts a block that waits for its finalizer. */
    libgc.register_link =
        (int (*)(void **, const void *))FIND("GC_register_long_link");
    libgc.free = (void (*)(void *))FIND("GC_free");
    libgc.malloc_atomic = (void *(*)(size_t))FIND("GC_malloc_atomic");
    libgc.malloc = (void *(*)(size_t))FIND("GC_malloc");
    void (*listen)(GC_on_collection_event_proc) = (void (*)(
        GC_on_collection_event_proc))FIND("GC_set_on_collection_event");
    if (listen && libgc.enumerate)
        listen(on_event);
}

static ALWAYS_INLINE bool has_libgc(void)
{
    if (UNLIKELY(!libgc.malloc))
        bind_libgc();
    return libgc.malloc != NULL;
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
    int64_t rest_ns = REST_FACTOR * (clock_now_ns() - start_ns);
    next_collection_ms =
        now_ms + (intptr_t)(GREATER(rest_ns, LEAST_REST_NS) / MS_NS);
}

static ALWAYS_INLINE void *note(void *block, size_t bytes, const void *caller)
{
    size_t cell = sampler_cell(caller, bytes);
    if (!block || !TABLES || !sampler_is_due(cell))
        return block;
    collect_if_due();
    _Atomic uintptr_t *link = sampler_take(
        cell, (uintptr_t)block,
        (struct tracking_sample){
            .bytes = bytes, .usable_bytes = bytes, .kind = SAMPLE_COLLECTED});
    if (link)
        libgc.register_link((void **)link, block);
    return block;
}

HOOK(void *, gc_malloc, "GC_malloc", size_t bytes)
{
    return has_libgc() ? note(libgc.malloc(bytes), bytes, CALLER) : NULL;
}

HOOK(void *, gc_malloc_atomic, "GC_malloc_atomic", size_t bytes)
{
    return has_libgc() ? note(libgc.malloc_atomic(bytes), bytes, CALLER) : NULL;
}

HOOK(void, gc_free, "GC_free", void *block)
{
    if (block && TABLES)
        sampler_forget((uintptr_t)block);
    if (has_libgc())
        libgc.free(block);
}

HOOK(void, set_listener, "GC_set_on_collection_event",
     GC_on_collection_event_proc listener)
{
    programs_listener = listener;
}

HOOK(GC_on_collection_event_proc, get_listener, "GC_get_on_collection_event",
     void)
{
    return programs_listener;
}

__attribute__((constructor)) static void start(void)
{
    hooks_bind();
    bind_libgc();
    dlerror();
}
