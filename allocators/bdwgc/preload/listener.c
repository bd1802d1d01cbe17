/* Part of the witness: it tells of each collection of a program's libgc, and of
 * its running out of memory. It is built without libgc's headers. */
#include <stdlib.h>

#include "allocators/linked.h"
#include "harness/base/clock.h"
#include "harness/preload/preload.h"
#include "harness/witness/mailbox_send.h"

/* libgc's numbers for its events. */
enum { STARTS = 0, ENDS = 5, STOPS_WORLD = 6, STARTED_WORLD = 9 };

typedef void (*listener)(int event);
typedef void *(*exhaustion_handler)(size_t bytes);

static struct {
    size_t (*collections)(void);
    size_t (*heap_bytes)(void);
    void (*set_limit)(size_t bytes);
    int (*has_started)(void);
} libgc;

/* libgc keeps one of each, so the program's are called from the witness's. */
static listener programs_listener;
static exhaustion_handler programs_handler;

static size_t told_collections;

/* The first collection is the one at start-up, and is left out. */
static void tell_of_pause(int64_t start_ns, int64_t end_ns)
{
    size_t collections = libgc.collections();
    own_mailbox->has_collector = true;
    if (told_collections > 0)
        mailbox_add_pause(start_ns, end_ns - start_ns,
                          (uint32_t)(collections - told_collections),
                          (int64_t)libgc.heap_bytes());
    told_collections = collections;
}

/* A full collection is one pause. An incremental one has no start or end, and
 * shows only when it stops the world. The collector holds its lock. */
static void on_event(int event)
{
    static int64_t start_ns;
    static bool is_full;
    if (event == STARTS || (event == STOPS_WORLD && !is_full)) {
        is_full = event == STARTS;
        start_ns = clock_now_ns();
    }
    if (programs_listener)
        programs_listener(event);
    if (own_mailbox &&
        (event == ENDS || (event == STARTED_WORLD && !is_full))) {
        is_full = false;
        tell_of_pause(start_ns, clock_now_ns());
    }
}

static void *fail_allocation(size_t bytes)
{
    (void)bytes;
    return NULL;
}

static void *call_handler(exhaustion_handler handler, size_t bytes)
{
    if (own_mailbox)
        own_mailbox->met_exhaustion = true;
    return handler(bytes);
}

static void *on_exhaustion(size_t bytes)
{
    return call_handler(programs_handler, bytes);
}

static bool listen_to(void *library)
{
#define FIND(name) (union symbol){.address = dlsym(library, name)}.function
    if (libgc.collections || !library || !FIND("GC_get_gc_no"))
        return libgc.collections;
    libgc.collections = (size_t(*)(void))FIND("GC_get_gc_no");
    libgc.heap_bytes = (size_t(*)(void))FIND("GC_get_heap_size");
    libgc.set_limit = (void (*)(size_t))FIND("GC_set_max_heap_size");
    libgc.has_started = (int (*)(void))FIND("GC_is_init_called");
    told_collections = libgc.collections();
    programs_handler = programs_handler ? programs_handler : fail_allocation;
    ((void (*)(exhaustion_handler))FIND("GC_set_oom_fn"))(on_exhaustion);
    any_function set_listener = FIND("GC_set_on_collection_event");
    if (set_listener)
        ((void (*)(listener))set_listener)(on_event);
    return true;
}

void linked_listen_to_libgc(void)
{
    listen_to(RTLD_NEXT);
}

/* A plug-in may bring a libgc that only its own handle finds. */
static void listen_for(const void *caller)
{
    Dl_info plugin;
    if (!listen_to(RTLD_NEXT) && dladdr(caller, &plugin))
        listen_to(dlopen(plugin.dli_fname, RTLD_LAZY | RTLD_NOLOAD));
    dlerror();
}

HOOK(void, set_listener, "GC_set_on_collection_event", listener programs)
{
    listen_for(CALLER);
    programs_listener = programs;
}

HOOK(listener, get_listener, "GC_get_on_collection_event", void)
{
    return programs_listener;
}

HOOK(void, set_handler, "GC_set_oom_fn", exhaustion_handler programs)
{
    listen_for(CALLER);
    programs_handler = programs;
}

/* A program may call the handler that it gets, at once or from a new one of its
 * own. So each is handed out behind a relay that tells of the call. */
static exhaustion_handler relayed[3];

#define RELAY(number)                                                          \
    static void *relay_##number(size_t bytes)                                  \
    {                                                                          \
        return call_handler(relayed[number], bytes);                           \
    }
RELAY(0)
RELAY(1)
RELAY(2)

HOOK(exhaustion_handler, get_handler, "GC_get_oom_fn", void)
{
    static const exhaustion_handler relays[] = {relay_0, relay_1, relay_2};
    listen_for(CALLER);
    exhaustion_handler handler =
        programs_handler ? programs_handler : fail_allocation;
    for (size_t i = 0; i < COUNT_OF(relays); i++) {
        relayed[i] = relayed[i] ? relayed[i] : handler;
        if (relayed[i] == handler || relays[i] == handler)
            return relays[i];
    }
    return handler;
}

/* libgc reads its variable as it starts, so only a later call replaces that. */
HOOK(void, set_limit, "GC_set_max_heap_size", size_t bytes)
{
    listen_for(CALLER);
    if (!libgc.set_limit)
        return;
    libgc.set_limit(bytes);
    if (own_mailbox && getenv("GC_MAXIMUM_HEAP_SIZE") && libgc.has_started &&
        libgc.has_started())
        mailbox_send("setting\theap=%zu\tmax-heap=%zu", bytes, bytes);
}

/* A program can reach libgc past these hooks, and replace the listener. One
 * collection may be the tracker's last, and another under way. */
__attribute__((destructor)) static void check_that_all_were_heard(void)
{
    if (own_mailbox && libgc.collections &&
        libgc.collections() > told_collections + 2)
        own_mailbox->has_lost_pauses = true;
}
