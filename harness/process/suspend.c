#include "harness/process/suspend.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "harness/base/clock.h"
#include "harness/base/family.h"

static const int stop_signals[] = {SIGTSTP, SIGTTIN, SIGTTOU};

static volatile struct suspend_group groups[MOST_IN_TURNS];
static volatile sig_atomic_t suspensions, continued;
static volatile int64_t suspended_ns;
static bool adopts_orphans;

void suspend_signal_group(struct suspend_group group, int number)
{
    if (group.leader <= 0 || number == 0)
        return;
    kill(-group.leader, number);
    /* A worker's orphans have become the driver's, where there is one side. */
    bool is_alone = true;
    for (size_t i = 0; i < MOST_IN_TURNS; i++)
        is_alone &= !groups[i].leader || groups[i].leader == group.leader;
    struct family family = family_below(
        is_alone && adopts_orphans && !group.has_guard ? getpid()
                                                       : group.leader);
    /* The guard comes first, and must stay able to clean up. */
    for (size_t i = group.has_guard; i < family.count; i++)
        kill(family.pids[i], number);
    free(family.pids);
}

/* Does what the signal would have done. Returns once the driver is resumed. */
static void stop_self(int number)
{
    struct sigaction ours;
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, number);
    sigaction(number, &(struct sigaction){.sa_handler = SIG_DFL}, &ours);
    raise(number);
    sigprocmask(SIG_UNBLOCK, &only, NULL);
    sigprocmask(SIG_BLOCK, &only, NULL);
    sigaction(number, &ours, NULL);
}

static void on_stop_signal(int number)
{
    int saved_errno = errno;
    int64_t start_ns = clock_now_ns();
    for (size_t i = 0; i < MOST_IN_TURNS; i++)
        suspend_signal_group(groups[i], groups[i].on_suspend);
    stop_self(number);
    for (size_t i = 0; i < MOST_IN_TURNS; i++)
        suspend_signal_group(groups[i], groups[i].on_resume);
    suspended_ns += clock_now_ns() - start_ns;
    suspensions++;
    errno = saved_errno;
}

static void on_continue(int number)
{
    (void)number;
    continued = true;
}

void suspend_add_signals(sigset_t *signals)
{
    for (size_t i = 0; i < COUNT_OF(stop_signals); i++)
        sigaddset(signals, stop_signals[i]);
}

bool suspend_adopts_orphans(void)
{
    return adopts_orphans;
}

void suspend_catch(void)
{
    /* Not beside children from before an exec, whose orphans are not its own to
     * end. */
    adopts_orphans =
        waitid(P_ALL, 0, &(siginfo_t){0}, WEXITED | WNOHANG | WNOWAIT) != 0 &&
        prctl(PR_SET_CHILD_SUBREAPER, 1) == 0;
    struct sigaction action = {.sa_handler = on_stop_signal,
                               .sa_flags = SA_RESTART};
    suspend_add_signals(&action.sa_mask);
    for (size_t i = 0; i < COUNT_OF(stop_signals); i++) {
        struct sigaction inherited;
        sigaction(stop_signals[i], NULL, &inherited);
        if (inherited.sa_handler != SIG_IGN)
            sigaction(stop_signals[i], &action, NULL);
    }
    action.sa_handler = on_continue;
    sigaction(SIGCONT, &action, NULL);
}

void suspend_set_group(size_t slot, struct suspend_group group)
{
    groups[slot] = group;
}

void suspend_note_sleep(int64_t slept_ns)
{
    if (continued && slept_ns > SECOND_NS) {
        suspended_ns += slept_ns;
        suspensions++;
    }
    continued = false;
}

int suspend_count(void)
{
    return suspensions;
}

int64_t suspend_clock_ns(void)
{
    /* Read again if a suspension came between the two readings. */
    for (;;) {
        int before = suspensions;
        int64_t now_ns = clock_now_ns() - suspended_ns;
        if (before == suspensions)
            return now_ns;
    }
}
