/* A thread that calls one function again and again, in a user's program and in
 * its forks. One file of a library includes this. */
#ifndef GCBENCH_PRELOAD_PERIODIC_H
#define GCBENCH_PRELOAD_PERIODIC_H

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>

#include "harness/base/clock.h"

static void (*periodic_action)(void);
static struct timespec periodic_rest;

static void *periodic_loop(void *unused)
{
    for (;;) {
        nanosleep(&periodic_rest, NULL);
        periodic_action();
    }
    return unused;
}

/* It takes none of the program's signals. */
static void periodic_start_thread(void)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pthread_t thread;
    if (pthread_create(&thread, NULL, periodic_loop, NULL) == 0)
        pthread_detach(thread);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

static void periodic_start(void (*action)(void), int64_t period_ns)
{
    periodic_action = action;
    periodic_rest = clock_timespec(period_ns);
    if (pthread_atfork(NULL, NULL, periodic_start_thread) == 0)
        periodic_start_thread();
}

#endif
