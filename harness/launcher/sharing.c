#include "harness/launcher/sharing.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

#include "harness/base/record.h"
#include "harness/base/text.h"
#include "harness/launcher/filter.h"

enum { NO_LISTENER_YET = -2 };
static _Atomic int listener = NO_LISTENER_YET;
static char *_Atomic finding;

static void *judge_calls(void *job)
{
    while (listener == NO_LISTENER_YET)
        usleep(100);
    while (listener >= 0) {
        struct call call;
        if (!filter_receive(listener, &call))
            continue;
        bool is_guard = call.thread == getpid();
        char *shared = is_guard || finding ? NULL : calls_judge(&call, job);
        if (shared) {
            finding = shared;
            kill(getpid(), SIGTERM);
        }
        if (is_guard || !finding)
            filter_let_go(listener, &call);
    }
    return NULL;
}

bool sharing_watch(const struct job *job)
{
    pthread_t judge;
    listener = pthread_create(&judge, NULL, judge_calls, (void *)job) == 0
                   ? filter_install(job->watch)
                   : -1;
    if (listener < 0)
        finding = text_copy("cannot be watched, since this kernel, container "
                            "or build has no seccomp notifications");
    return listener >= 0;
}

void sharing_report(void)
{
    if (finding)
        record_add("hello\tshared=%.600s", text_blank_controls(finding));
    if (listener >= 0)
        calls_report();
    record_flush();
}
