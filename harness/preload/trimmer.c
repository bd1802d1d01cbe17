/* Preloaded to try a change of code: a thread that calls malloc_trim several
 * times a second. */
#include <pthread.h>
#include <signal.h>
#include <unistd.h>

#include "harness/preload/preload.h"

static any_function trim;

static void *keep_trimming(void *unused)
{
    for (;;) {
        usleep(200000);
        ((int (*)(size_t))trim)(0);
    }
    return unused;
}

/* It takes none of the program's signals. */
static void start_thread(void)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pthread_t thread;
    if (pthread_create(&thread, NULL, keep_trimming, NULL) == 0)
        pthread_detach(thread);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

__attribute__((constructor)) static void start(void)
{
    trim = proof_lookup("malloc_trim");
    if (trim && pthread_atfork(NULL, NULL, start_thread) == 0)
        start_thread();
}
