#include "allocators/copying/backend.h"

#include <inttypes.h>

#include "allocators/copying/roots.h"
#include "allocators/copying/space.h"
#include "harness/base/clock.h"

#define USUAL_NURSERY_BYTES (4 * MIB)
#define FIRST_SPACE_BYTES (4 * MIB)
enum { MAX_REMEMBERED = 1 << 16, POISON = 0xdb };

const char heap_backend_name[] = "copying";

static struct heap the_heap;
static struct space nursery, old, spare;
static struct space *birthplace; /* The nursery, if there is one; else `old`. */
static bool is_fixed;            /* Otherwise it grows to suit what is live. */

static void **remembered[MAX_REMEMBERED];
static size_t remembered_count;

static int64_t stress_period, allocations, collections;
static char *unchecked; /* Under stress: the first block made since the last
                           collection. */
static void (*on_pause)(const struct heap_pause *pause);

/* Once the set is full, the next collection is major, and needs none. */
void copying_remember(void **slot)
{
    if (remembered_count < MAX_REMEMBERED)
        remembered[remembered_count++] = slot;
}

/* Points `slot` to its block's copy in `to`, which it makes if there is none.
 */
static ALWAYS_INLINE void move_to(struct space *to, void **slot)
{
    void **block = *slot;
    struct header *header = (struct header *)block - 1;
    size_t bytes = 8 * (size_t)header->words;
    if (bytes > 0) {
        if (bytes > space_room_bytes(to))
            record_fail("oom", "the heap is exhausted: what is reachable does "
                               "not fit in one half");
        /* Most blocks are too small to be worth a call. */
        for (size_t at = 0; at < bytes; at += 8)
            __builtin_memcpy(to->free + at, (char *)header + at, 8);
        header->words = 0;
        *block = to->free + sizeof *header;
        to->free += bytes;
    }
    *slot = *block;
}

static void promote(void **slot)
{
    if (copying_is_young(&the_heap, *slot))
        move_to(&old, slot);
}

static void evacuate(void **slot)
{
    if (*slot && !space_holds(&spare, *slot))
        move_to(&spare, slot);
}

static void collect_minor(void)
{
    char *first_promoted = old.free;
    roots_visit(&the_heap, promote);
    for (size_t i = 0; i < remembered_count; i++)
        promote(remembered[i]);
    space_visit(&old, first_promoted, promote);
}

/* `wanted_bytes` is the request that must fit afterwards. */
static void collect_major(size_t wanted_bytes)
{
    size_t margin_bytes =
        wanted_bytes + the_heap.nursery_bytes + FIRST_SPACE_BYTES;
    if (!is_fixed)
        spare = space_new(
            2 * (space_used_bytes(&old) + space_used_bytes(&nursery)) +
            margin_bytes);
    roots_visit(&the_heap, evacuate);
    space_visit(&spare, spare.start, evacuate);

    struct space left = old;
    old = spare;
    spare = left;
    spare.free = spare.start;
    if (!is_fixed) {
        old.end = old.free + space_used_bytes(&old) + margin_bytes;
        pages_unmap(left.start, left.mapped_bytes);
    } else if (stress_period > 0) {
        memset(left.start, POISON, space_used_bytes(&left));
    }
}

static void check_reference(void **slot)
{
    if (*slot && !space_holds(&old, *slot) && !space_holds(&nursery, *slot))
        record_fail("invalid", "a reference points to a block that has moved: "
                               "a root or a barrier is missing");
}

/* Under stress the nursery goes on from where it was, so that a stale reference
 * does not come to point to a newer block. */
static void empty_nursery(void)
{
    char *first = (char *)the_heap.nursery_start;
    if (stress_period > 0 && birthplace == &nursery)
        memset(nursery.start, POISON, space_used_bytes(&nursery));
    if (stress_period > 0 &&
        space_room_bytes(&nursery) > the_heap.nursery_bytes / 2)
        first = nursery.free;
    nursery.start = nursery.free = first;
    remembered_count = 0;
}

static void collect(bool major, size_t wanted_bytes)
{
    int64_t start_ns = clock_now_ns();
    /* Dead blocks too: a tree that is dropped is never verified. */
    if (stress_period > 0) {
        roots_visit(&the_heap, check_reference);
        space_visit(birthplace, unchecked, check_reference);
    }
    if (major || birthplace == &old || remembered_count == MAX_REMEMBERED ||
        space_room_bytes(&old) < space_used_bytes(&nursery) + wanted_bytes)
        collect_major(wanted_bytes);
    else
        collect_minor();
    empty_nursery();
    unchecked = birthplace->free;
    on_pause(&(struct heap_pause){start_ns, clock_now_ns(), ++collections,
                                  heap_size_bytes()});
}

/* Under stress the fast path gets no room, so that every allocation is counted.
 */
static void resume_allocating(void)
{
    the_heap.cursor = birthplace->free;
    the_heap.limit = stress_period > 0 ? birthplace->free : birthplace->end;
}

struct header *copying_allocate_slowly(size_t bytes, size_t references)
{
    birthplace->free = the_heap.cursor;
    struct space *home = bytes > the_heap.nursery_bytes / 2 ? &old : birthplace;
    bool is_due = stress_period > 0 && ++allocations % stress_period == 0;
    /* A new block is filled with no barrier, so an old one must find nothing
     * young to point to. */
    bool needs_empty_nursery = home != birthplace && references > 0;
    if (is_due || needs_empty_nursery || bytes > space_room_bytes(home))
        collect(false, home == &old ? bytes : 0);
    if (bytes > space_room_bytes(home) || bytes / 8 > UINT32_MAX - 1)
        heap_exhausted(bytes);
    struct header *header = (void *)home->free;
    home->free += bytes;
    resume_allocating();
    return header;
}

const char *heap_init(const struct heap_options *options)
{
    int64_t heap_bytes = heap_setting(options, HEAP_KEY);
    int64_t nursery_bytes = heap_setting(options, "nursery");
    is_fixed = heap_bytes != UNKNOWN;
    if (nursery_bytes == UNKNOWN)
        nursery_bytes =
            is_fixed ? LESSER(heap_bytes / 16, (int64_t)USUAL_NURSERY_BYTES)
                     : (int64_t)USUAL_NURSERY_BYTES;
    nursery_bytes -= nursery_bytes % 8;
    int64_t space_bytes = is_fixed ? (heap_bytes - nursery_bytes) / 16 * 8
                                   : (int64_t)FIRST_SPACE_BYTES;
    if (space_bytes <= 0 ||
        (uint64_t)(space_bytes + nursery_bytes) > SIZE_MAX / 4)
        record_fail("oom", "the heap has no room beside its nursery, or does "
                           "not fit the address space");

    old = space_new((size_t)space_bytes);
    if (is_fixed)
        spare = space_new((size_t)space_bytes);
    if (nursery_bytes > 0)
        nursery = space_new((size_t)nursery_bytes);
    birthplace = nursery_bytes > 0 ? &nursery : &old;
    the_heap.nursery_start = (uintptr_t)nursery.start;
    the_heap.nursery_bytes = (uintptr_t)nursery_bytes;
    stress_period = heap_setting(options, "stress");
    unchecked = birthplace->start;
    on_pause = options->on_pause;
    roots_start(&the_heap);
    resume_allocating();
    return NULL;
}

void heap_describe(const struct heap_options *options)
{
    (void)options;
    record_add("fact\tfamily=copying\tversion=" GCBENCH_VERSION);
    record_add("setting\tnursery=%" PRIuPTR, the_heap.nursery_bytes);
}

struct heap *backend_attach(void)
{
    return &the_heap;
}

void backend_detach(struct heap *heap)
{
    (void)heap;
}

int64_t heap_collections(void)
{
    return collections;
}

int64_t heap_size_bytes(void)
{
    return (int64_t)the_heap.nursery_bytes + 2 * (int64_t)(old.end - old.start);
}

int64_t heap_reachable_bytes(void)
{
    birthplace->free = the_heap.cursor;
    collect(true, 0);
    resume_allocating();
    return (int64_t)space_used_bytes(&old);
}
