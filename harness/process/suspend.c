#include "harness/process/suspend.h"

#include <errno.h>

#include "harness/base/clock.h"

static const int stop_signals[] = {SIGTSTP, SIGTTIN, SIGTTOU};

static volatile struct suspend_group groups[SUSPEND_MAX_GROUPS];
static volatile sig_atomic_t suspensions, continued;
static volatile int64_t suspended_ns;

static void signal_group(pid_t leader, int number)
{
    if (leader > 0 && number != 0)
        kill(-leader, number);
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
    for (size_t i = 0; i < SUSPEND_MAX_GROUPS; i++)
        signal_group(groups[i].leader, groups[i].on_suspend);
    stop_self(number);
    for (size_t i = 0; i < SUSPEND_MAX_GROUPS; i++)
        signal_group(groups[i].leader, groups[i].on_resume);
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

void suspend_catch(void)
{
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
