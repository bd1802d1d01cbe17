#include "harness/process/interrupt.h"

#include <signal.h>
#include <unistd.h>

#include "harness/base/clock.h"
#include "harness/base/exit_status.h"

static volatile sig_atomic_t received, deferred;

static void note(int number)
{
    /* timeout(1) and terminals may deliver one request twice. */
    static int64_t first_ns;
    if (!deferred || (received && clock_now_ns() - first_ns > SECOND_NS))
        _exit(EXIT_SIGNAL_BASE + number);
    if (!received)
        first_ns = clock_now_ns();
    received = number;
}

void interrupt_catch(void)
{
    struct sigaction action = {.sa_handler = note, .sa_flags = SA_RESTART};
    sigfillset(&action.sa_mask);
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);

    /* Under nohup, a hang-up is meant to change nothing. */
    struct sigaction inherited;
    if (sigaction(SIGHUP, NULL, &inherited) == 0 &&
        inherited.sa_handler != SIG_IGN)
        sigaction(SIGHUP, &action, NULL);
}

void interrupt_defer(void)
{
    deferred = true;
    signal(SIGPIPE, SIG_IGN);
}

int interrupt_signal(void)
{
    return received;
}
