#include "allocators/bdwgc/backend.h"

#include <gc/gc_mark.h>
#include <inttypes.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>

#include "allocators/proof.h"
#include "harness/base/clock.h"
#include "harness/base/pages.h"

enum { STALE_STACK_BYTES = 64 * 1024 };

const char heap_backend_name[] = "bdwgc";

static void (*on_pause)(const struct heap_pause *pause);
static GC_word collections_at_start;
static bool batched;
static _Thread_local bool registered_here;

static GC_word size_setting(int64_t bytes)
{
    if ((uint64_t)bytes > SIZE_MAX / 2)
        record_fail("refused",
                    "a heap of %" PRId64
                    " bytes does not fit the address space",
                    bytes);
    return (GC_word)bytes;
}

/* Looked up, not linked, so that an older library still loads. */
static any_function needed_for(const char *key, const char *symbol)
{
    any_function function = proof_lookup(symbol);
    if (!function)
        record_fail(
            "refused",
            "this libgc has no %s; drop %s= or use version 8.2 or later",
            symbol, key);
    return function;
}

/* A full collection is one pause from START to END. An incremental one fires
 * neither, and shows only the times that it stops the world. */
static void GC_CALLBACK on_event(GC_EventType event)
{
    static int64_t start_ns;
    static bool in_full_collection;
    if (event == GC_EVENT_START ||
        (event == GC_EVENT_PRE_STOP_WORLD && !in_full_collection)) {
        in_full_collection = event == GC_EVENT_START;
        start_ns = clock_now_ns();
    } else if (event == GC_EVENT_END ||
               (event == GC_EVENT_POST_START_WORLD && !in_full_collection)) {
        in_full_collection = false;
        on_pause(&(struct heap_pause){start_ns, clock_now_ns(),
                                      heap_collections(), heap_size_bytes()});
    }
}

static void *GC_CALLBACK on_exhaustion(size_t bytes)
{
    heap_exhausted(bytes);
}

static void set_variable(const char *name, int64_t value)
{
    char text[24];
    snprintf(text, sizeof text, "%" PRId64, value);
    setenv(name, text, false);
}

/* By variables, which every version reads. Left alone, 8.0 starts markers even
 * for one thread, and any version counts CPUs that the process may not use. */
static void choose_markers(const struct heap_options *options)
{
    int64_t markers = heap_setting(options, "markers");
    if (markers != UNKNOWN || !options->threaded)
        set_variable("GC_MARKERS", GREATER(markers, 1));
    cpu_set_t cpus[CPU_SETS];
    if (options->threaded && sched_getaffinity(0, sizeof cpus, cpus) == 0)
        set_variable("GC_NPROCS", CPU_COUNT_S(sizeof cpus, cpus));
}

static void configure_before_init(const struct heap_options *options)
{
    int64_t value = heap_setting(options, "interior-pointers");
    if (value != UNKNOWN)
        GC_set_all_interior_pointers((int)value);
    choose_markers(options);
    value = heap_setting(options, "free-space-divisor");
    if (value != UNKNOWN)
        GC_set_free_space_divisor((GC_word)value);
}

static void size_heap(const struct heap_options *options)
{
    int64_t fixed_bytes = heap_setting(options, "heap");
    bool fixed = fixed_bytes != UNKNOWN;
    int64_t initial_bytes =
        fixed ? fixed_bytes : heap_setting(options, "initial-heap");
    int64_t max_bytes = fixed ? fixed_bytes : heap_setting(options, "max-heap");
    if (initial_bytes > heap_size_bytes() &&
        !GC_expand_hp(size_setting(initial_bytes) - GC_get_heap_size()))
        heap_exhausted((size_t)initial_bytes);
    if (max_bytes != UNKNOWN) {
        GC_set_max_heap_size(size_setting(max_bytes));
        /* Without retries, it gives up while garbage is still uncollected. */
        GC_set_max_retries(2);
    }
}

static void start_incremental(const struct heap_options *options)
{
    if (heap_setting(options, "incremental") != 1)
        return;
    int64_t target_ns = heap_setting(options, "pause-target");
    if (target_ns != UNKNOWN && target_ns % MS_NS == 0) {
        GC_set_time_limit((unsigned long)(target_ns / MS_NS));
    } else if (target_ns != UNKNOWN) {
        struct limit {
            unsigned long ms, ns;
        } limit = {(unsigned long)(target_ns / MS_NS),
                   (unsigned long)(target_ns % MS_NS)};
        ((void (*)(struct limit))needed_for("pause-target",
                                            "GC_set_time_limit_tv"))(limit);
    }
    GC_enable_incremental();
    if (!GC_is_incremental_mode())
        record_fail(
            "refused",
            "this libgc cannot collect incrementally here; drop incremental=1");
}

const char *heap_init(const struct heap_options *options)
{
    const char *file = proof_file_of((any_function)GC_malloc);
    if (options->library && !proof_same_file(file, options->library))
        record_fail(
            "refused",
            "the library could not be loaded, or does not define GC_malloc");

    configure_before_init(options);
    GC_INIT();
    GC_set_oom_fn(on_exhaustion);
    /* Writing a warning takes time, perhaps inside a timed pass. */
    GC_set_warn_proc(GC_ignore_warn_proc);
    size_heap(options);
    start_incremental(options);
    if (options->threaded)
        GC_allow_register_threads();
    const char *markers = getenv("GC_MARKERS");
    if (markers && strtol(markers, NULL, 10) > 1)
        GC_start_mark_threads();
    batched = heap_setting(options, "batch") == 1;

    collections_at_start = GC_get_gc_no(); /* GC_INIT counts as one. */
    on_pause = options->on_pause;
    GC_set_on_collection_event(on_event);
    return file;
}

void heap_describe(const struct heap_options *options)
{
    (void)options;
    unsigned version = GC_get_version();
    record_add("fact\tfamily=bdwgc\tversion=%u.%u.%u", version >> 16,
               (version >> 8) & 0xff, version & 0xff);
    record_add("setting\tmarkers=%d\tincremental=%d\tinterior-pointers=%"
               "d\tfree-space-divisor=%lu",
               GC_get_parallel() + 1, GC_is_incremental_mode(),
               GC_get_all_interior_pointers(),
               (unsigned long)GC_get_free_space_divisor());
}

void *bdwgc_new_batch(size_t bytes)
{
    void *batch = GC_malloc_many(bytes);
    if (!batch)
        heap_exhausted(bytes);
    return batch;
}

struct heap *backend_attach(void)
{
    registered_here = !GC_thread_is_registered();
    if (registered_here) {
        struct GC_stack_base stack;
        if (GC_get_stack_base(&stack) != GC_SUCCESS ||
            GC_register_my_thread(&stack) != GC_SUCCESS)
            record_fail("crashed", "cannot register a thread with libgc");
    }
    struct heap *heap = heap_root_new(sizeof *heap);
    heap->batched = batched;
    return heap;
}

void backend_detach(struct heap *heap)
{
    memset(heap, 0, sizeof *heap);
    if (registered_here)
        GC_unregister_my_thread();
}

/* libgc holds about 2,000 ranges of roots. Past the first few, small roots
 * extend a shared range, a cache line or two apart. */
void *heap_root_new(size_t bytes)
{
    enum { OWN_RANGES = 256, SHARED_BYTES = 1 << 20, SPACING_BYTES = 128 };
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static size_t ranges, used_bytes = SHARED_BYTES;
    static char *shared;

    bytes = (bytes + sizeof(void *) - 1) / sizeof(void *) * sizeof(void *);
    pthread_mutex_lock(&lock);
    char *start, *root;
    if (++ranges <= OWN_RANGES || bytes > SHARED_BYTES / 2) {
        start = root = pages_map(bytes);
    } else {
        if (used_bytes + bytes > SHARED_BYTES) {
            shared = pages_map(SHARED_BYTES);
            used_bytes = 0;
        }
        start = shared;
        root = shared + used_bytes;
        used_bytes +=
            (bytes + SPACING_BYTES - 1) / SPACING_BYTES * SPACING_BYTES;
    }
    GC_add_roots(start, root + bytes);
    pthread_mutex_unlock(&lock);
    return root;
}

NOINLINE void heap_forget_stack(void)
{
    char frames[STALE_STACK_BYTES];
    explicit_bzero(frames, sizeof frames);
}

bool heap_purge(struct heap *heap)
{
    (void)heap;
    /* Only what was already free at an earlier collection is unmapped. */
    GC_gcollect();
    GC_gcollect_and_unmap();
    return true;
}

int64_t heap_collections(void)
{
    return (int64_t)(GC_get_gc_no() - collections_at_start);
}

int64_t heap_size_bytes(void)
{
    return (int64_t)GC_get_heap_size();
}

static void GC_CALLBACK count_object(void *object, size_t bytes, void *total)
{
    (void)object;
    *(int64_t *)total += (int64_t)bytes;
}

static void *GC_CALLBACK count_reachable(void *total)
{
    GC_enumerate_reachable_objects_inner(count_object, total);
    return NULL;
}

/* GC_get_memory_use would be cheaper, but is wrong in 8.2.2. */
int64_t heap_reachable_bytes(void)
{
    int64_t total_bytes = 0;
    GC_gcollect();
    GC_call_with_alloc_lock(count_reachable, &total_bytes);
    return total_bytes;
}
