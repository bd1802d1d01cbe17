#include "harness/launcher/reaper.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "harness/base/clock.h"
#include "harness/base/family.h"

void reaper_signal_below(pid_t root, int number)
{
    struct family family = family_below(root);
    for (size_t i = 0; i < family.count; i++)
        kill(family.pids[i], number);
    free(family.pids);
}

void reaper_end_all(void)
{
    /* One that has become another user's cannot be killed. */
    int64_t give_up_ns = clock_now_ns() + 5 * SECOND_NS;
    for (pid_t reaped; (reaped = waitpid(-1, NULL, WNOHANG)) >= 0 &&
                       clock_now_ns() < give_up_ns;) {
        if (reaped > 0)
            continue;
        /* Again and again, since they may fork meanwhile. */
        reaper_signal_below(getpid(), SIGKILL);
        usleep(500);
    }
}

void reaper_unblock_signals(void)
{
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
}
