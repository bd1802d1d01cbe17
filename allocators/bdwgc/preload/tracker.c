/* Added to the tracker for a program that uses libgc. Live bytes in that heap
 * are what the program's own collections find reachable, and the collector ends
 * a sample itself when its block dies. It makes no collection of its own until
 * the last reading is over. */
#include <errno.h>
#include <signal.h>
#include <unistd.h>

#include "allocators/bdwgc/preload/hooks.h"
#include "harness/base/clock.h"
#include "harness/preload/allocating.h"
#include "harness/preload/map_hooks.h"
#include "harness/preload/sampler.h"
#include "harness/witness/mailbox_send.h"

/* After a count, it rests this many times as long. */
enum { REST_FACTOR = 25 };

/* Those that are called with a lock held, or in a signal's handler. */
static struct {
    __typeof__(&GC_enumerate_reachable_objects_inner) enumerate;
    __typeof__(&GC_register_long_link) register_link;
    __typeof__(&GC_get_heap_size) heap_bytes;
    __typeof__(&GC_free) free;
} libgc;

/* libgc keeps one listener, so the program's is called from the tracker's. */
static GC_on_collection_event_proc programs_listener;

static int64_t next_count_ns;
static pid_t counting_pid;

static void GC_CALLBACK add_object(void *object, size_t bytes, void *total)
{
    (void)object;
    *(size_t *)total += bytes;
}

static void *GC_CALLBACK count_reachable(void *total_bytes)
{
    libgc.enumerate(add_object, total_bytes);
    return NULL;
}

/* Of all processes, the one with the largest heap is counted again at the end.
 */
static void offer_recount(void)
{
    size_t heap_bytes = libgc.heap_bytes();
    if (own_mailbox && heap_bytes > own_mailbox->recount.heap_bytes) {
        own_mailbox->recount.heap_bytes = heap_bytes;
        own_mailbox->recount.pid = counting_pid = getpid();
    }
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
    offer_recount();
    if (now_ns < next_count_ns)
        return;
    size_t total_bytes = 0;
    count_reachable(&total_bytes);
    TABLES->head.reachable_bytes = total_bytes;
    TABLES->head.counts++;
    next_count_ns = now_ns + REST_FACTOR * (clock_now_ns() - now_ns);
}

static size_t malloc_held_bytes(void)
{
    size_t total_bytes = 0;
    for (uint32_t i = 0; i < TABLES->head.leaf_count; i++) {
        const struct tracking_leaf *leaf = TABLES->head.leaf_list[i].leaf;
        for (size_t page = 0; leaf && page < TRACKING_LEAF_PAGES; page++)
            total_bytes += leaf->block_bytes[page];
    }
    return total_bytes;
}

enum recount_place { IN_ALLOCATION, IN_SLEEP, AT_EXIT };

/* No listener hears this collection. Finalizers run only where the program
 * would have run them too: in an allocation. */
static void *GC_CALLBACK recount(void *untyped_place)
{
    enum recount_place place = *(enum recount_place *)untyped_place;
    GC_on_collection_event_proc listener = LIBGC(GC_get_on_collection_event)();
    int on_demand = LIBGC(GC_get_finalize_on_demand)();
    size_t reachable_bytes = 0, held_bytes = malloc_held_bytes();
    LIBGC(GC_set_on_collection_event)(NULL);
    LIBGC(GC_set_finalize_on_demand)(true);
    LIBGC(GC_gcollect)();
    LIBGC(GC_call_with_alloc_lock)(count_reachable, &reachable_bytes);
    bool has_finalizers = LIBGC(GC_should_invoke_finalizers)();
    LIBGC(GC_set_finalize_on_demand)(on_demand);
    LIBGC(GC_set_on_collection_event)(listener);
    if (has_finalizers && place == IN_ALLOCATION && !on_demand)
        LIBGC(GC_invoke_finalizers)();
    mailbox_send("fork\treachable_bytes=%zu\trecounted_bytes=%zu\trecounted_at_"
                 "exit=%d\tfinalizers_waited=%d\tfinalized_bytes=%zu",
                 TABLES->head.reachable_bytes, reachable_bytes,
                 place == AT_EXIT, has_finalizers,
                 held_bytes - LESSER(malloc_held_bytes(), held_bytes));
    return NULL;
}

static NOINLINE void recount_once(enum recount_place place)
{
    enum recount_state state = own_mailbox->recount.state;
    if (state > RECOUNT_WANTED || !counting_pid || getpid() != counting_pid ||
        counting_pid != own_mailbox->recount.pid ||
        !LIBGC(GC_thread_is_registered)() || LIBGC(GC_is_disabled)() ||
        !atomic_compare_exchange_strong(&own_mailbox->recount.state, &state,
                                        RECOUNT_BEGUN))
        return;
    /* The thread may have told the collector that it is blocked. */
    LIBGC(GC_call_with_gc_active)(recount, &place);
    own_mailbox->recount.state = RECOUNT_DONE;
}

static bool is_recount_wanted(void)
{
    return own_mailbox && own_mailbox->recount.state == RECOUNT_WANTED;
}

/* The launcher sends this only to a process that is asleep. */
static void on_signal(int number)
{
    (void)number;
    int saved_errno = errno;
    if (is_recount_wanted() && !is_in_libgc && !hooks_are_in_allocator)
        recount_once(IN_SLEEP);
    errno = saved_errno;
}

static NOINLINE void bind_libgc(void)
{
    map_hooks_collector = "libgc.so";
    libgc.enumerate = LIBGC(GC_enumerate_reachable_objects_inner);
    /* Unlike a short link, it outlasts a block that waits for its finalizer. */
    libgc.register_link = LIBGC(GC_register_long_link);
    libgc.heap_bytes = LIBGC(GC_get_heap_size);
    libgc.free = LIBGC(GC_free);
    /* The witness's hook comes next, if libgc is in global sight. */
    any_function listen = preload_next("GC_malloc")
                              ? preload_next("GC_set_on_collection_event")
                              : libgc_find("GC_set_on_collection_event");
    if (listen && libgc.enumerate)
        ((void (*)(GC_on_collection_event_proc))listen)(on_event);
    dlerror();
}

static NOINLINE void take_sample(size_t cell, void *block, size_t bytes,
                                 bool is_list)
{
    if (!libgc.free)
        bind_libgc();
    /* The first block stands for its list. */
    size_t all_bytes = bytes;
    for (void *at = block; is_list && (at = GC_NEXT(at));)
        all_bytes += bytes;
    _Atomic uintptr_t *link =
        sampler_take(cell, (uintptr_t)block,
                     (struct tracking_sample){.bytes = all_bytes,
                                              .usable_bytes = all_bytes,
                                              .kind = SAMPLE_COLLECTED});
    if (link)
        libgc.register_link((void **)link, block);
    if (is_recount_wanted())
        recount_once(IN_ALLOCATION);
}

static ALWAYS_INLINE void on_allocation(void *block, size_t bytes, bool is_list,
                                        const void *caller)
{
    size_t cell = sampler_cell(caller, bytes);
    if (block && TABLES && sampler_is_due(cell))
        take_sample(cell, block, bytes, is_list);
}

HOOK(void, gc_free, "GC_free", void *block)
{
    if (block && TABLES)
        sampler_forget((uintptr_t)block);
    if (!libgc.free)
        bind_libgc();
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
    int saved_errno = errno;
    hooks_bind();
    bind_libgc();
    if (mailbox_open() && libgc.free)
        sigaction(RECOUNT_SIGNAL,
                  &(struct sigaction){.sa_handler = on_signal,
                                      .sa_flags = SA_RESTART},
                  NULL);
    errno = saved_errno;
}

__attribute__((destructor)) static void recount_at_exit(void)
{
    if (own_mailbox && !is_in_libgc)
        recount_once(AT_EXIT);
}
