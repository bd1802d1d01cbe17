/* Part of the witness: it tells of each collection of a program's libgc, and of
 * its running out of memory. It is built without libgc's headers. */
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

static void *on_exhaustion(size_t bytes)
{
    if (own_mailbox)
        own_mailbox->met_exhaustion = true;
    return programs_handler(bytes);
}

static bool listen_to(void *library)
{
#define FIND(name) (union symbol){.address = dlsym(library, name)}.function
    if (libgc.collections || !library || !FIND("GC_get_gc_no"))
        return libgc.collections;
    libgc.collections = (size_t(*)(void))FIND("GC_get_gc_no");
    libgc.heap_bytes = (size_t(*)(void))FIND("GC_get_heap_size");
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

/* libgc calls this too, when it has run out. */
HOOK(exhaustion_handler, get_handler, "GC_get_oom_fn", void)
{
    Dl_info caller;
    listen_for(CALLER);
    if (dladdr(CALLER, &caller) &&
        proof_same_file(proof_file_of((any_function)libgc.collections),
                        caller.dli_fname))
        return on_exhaustion;
    return programs_handler ? programs_handler : fail_allocation;
}

/* A program can reach libgc past these hooks, and replace the listener. One
 * collection may be the tracker's last, and another under way. */
__attribute__((destructor)) static void check_that_all_were_heard(void)
{
    if (own_mailbox && libgc.collections &&
        libgc.collections() > told_collections + 2)
        own_mailbox->has_lost_pauses = true;
}
