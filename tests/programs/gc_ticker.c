/* Makes garbage for libgc every millisecond, until it is stopped.
 *
 *     gc_ticker steady|list|malloc|uncollectable
 *
 * With `list` it keeps a growing list, and with `malloc` it loses malloc's
 * blocks; or those that libgc may not collect. Its own listener makes the file
 * ./heard. */
#include <fcntl.h>
#include <gc.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "harness/base/clock.h"

static void *volatile list, *volatile last;

static NOINLINE void push(void)
{
    void **node = GC_malloc(1000);
    *node = list;
    list = node;
}

static NOINLINE void lose(void)
{
    last = calloc(1, 1000);
}

static NOINLINE void pin(void)
{
    last = GC_malloc_uncollectable(1000);
}

static void hear(GC_EventType event)
{
    if (event == GC_EVENT_END)
        close(creat("heard", 0600));
}

int main(int argc, char **argv)
{
    GC_INIT();
    GC_set_on_collection_event(hear);
    if (argc < 2 || GC_get_on_collection_event() != hear)
        return 1;
    for (int64_t due_ns = clock_now_ns();; due_ns += MS_NS) {
        struct timespec due = clock_timespec(due_ns);
        clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &due, NULL);
        for (int i = 0; i < 100; i++)
            GC_malloc_atomic(100);
        if (strcmp(argv[1], "list") == 0)
            push();
        if (strcmp(argv[1], "malloc") == 0)
            lose();
        if (strcmp(argv[1], "uncollectable") == 0)
            pin();
    }
}
