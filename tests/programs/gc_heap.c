/* Keeps so much data alive in libgc's heap, beside a known amount of garbage.
 * At its end it prints its own count of collections and of their milliseconds,
 * from a listener of its own.
 *
 *     gc_heap MIB steady|local|dropped|owners [ticks]
 *
 * With `local`, only main's frame holds the data, and it then sleeps. With
 * `dropped`, it lets go of the data first. With `ticks` it goes on allocating a
 * little as it rests. With `owners`, it takes a block from
 * malloc every 2 ms, which only a finalizer frees. With OWN_LIMIT set, it
 * limits its heap to 1 GiB. */
#include <gc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "harness/base/clock.h"

/* With the byte that libgc adds, a block takes 1 KiB. */
enum { BLOCK_BYTES = 1008, GARBAGE_MIB = 200, OWNED_BYTES = 20000 };

static int64_t collections, paused_ns;

static void hear(GC_EventType event)
{
    static int64_t start_ns;
    if (event == GC_EVENT_START)
        start_ns = clock_now_ns();
    if (event == GC_EVENT_END) {
        paused_ns += clock_now_ns() - start_ns;
        collections++;
    }
}

static void *checked(void *block)
{
    if (!block)
        exit(1);
    return block;
}

static NOINLINE void **make_data(size_t blocks)
{
    void **table = checked(GC_malloc(blocks * sizeof *table));
    for (size_t i = 0; i < blocks; i++)
        table[i] =
            memset(checked(GC_malloc_atomic(BLOCK_BYTES)), 1, BLOCK_BYTES);
    return table;
}

static void free_owned(void *owner, void *unused)
{
    (void)unused;
    free(*(void **)owner);
}

static _Noreturn void make_owners(void)
{
    for (int64_t due_ns = clock_now_ns();; due_ns += 2 * MS_NS) {
        struct timespec due = clock_timespec(due_ns);
        clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &due, NULL);
        void **owner = GC_malloc(sizeof *owner);
        *owner = memset(checked(malloc(OWNED_BYTES)), 1, OWNED_BYTES);
        GC_register_finalizer(owner, free_owned, NULL, NULL, NULL);
    }
}

/* For most of its life, however long that has taken so far. */
static void rest(int64_t start_ns, bool allocates)
{
    int64_t end_ns =
        clock_now_ns() + 4 * (clock_now_ns() - start_ns) + 600 * MS_NS;
    while (clock_now_ns() < end_ns + (allocates ? 3 * SECOND_NS : 0)) {
        usleep(allocates ? 20000 : 300000);
        if (allocates)
            GC_malloc(16);
    }
}

int main(int argc, char **argv)
{
    int64_t start_ns = clock_now_ns();
    GC_INIT();
    GC_set_on_collection_event(hear);
    if (argc < 3)
        return 2;
    if (getenv("OWN_LIMIT"))
        GC_set_max_heap_size(GIB);
    size_t blocks = strtoul(argv[1], NULL, 10) * KIB;
    if (strcmp(argv[2], "owners") == 0) {
        GC_expand_hp(4 * MIB);
        make_owners();
    }
    void **volatile data = make_data(blocks);
    if (strcmp(argv[2], "dropped") == 0)
        memset(data, 0, blocks * sizeof *data);
    if (strcmp(argv[2], "steady") != 0)
        rest(start_ns, argc > 3);
    else
        for (size_t i = 0; i < GARBAGE_MIB * KIB; i++)
            checked(GC_malloc(BLOCK_BYTES));
    memset(data, 0, blocks * sizeof *data);
    fprintf(stderr, "collections %lld %.3f\n", (long long)collections,
            (double)paused_ns / (double)MS_NS);
    return 0;
}
