#include "harness/witness/exit_hooks.h"

#include <pthread.h>
#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "harness/base/clock.h"
#include "harness/preload/preload.h"
#include "harness/witness/mailbox_send.h"

typedef void signal_handler(int number);
typedef int sigaction_function(int number, const struct sigaction *action,
                               struct sigaction *old);
typedef signal_handler *signal_function(int number, signal_handler *handler);

static any_function next_exit, next_sigaction, next_signal, next_plain_signal;
static volatile sig_atomic_t discards_children;

/* Before they are needed if it can, since each may be called from a handler. */
static void find_next(void)
{
    if (next_exit)
        return;
    next_sigaction = preload_next("sigaction");
    next_signal = preload_next("signal");
    next_plain_signal = preload_next("__sysv_signal");
    dlerror();
    next_exit = preload_next("_exit");
}

static bool discards(const struct sigaction *action)
{
    return action->sa_handler == SIG_IGN || action->sa_flags & SA_NOCLDWAIT;
}

void exit_hooks_note_child(void)
{
    if (discards_children && own_mailbox)
        mailbox_send("hello\tunreaped=1");
}

void exit_hooks_install(void)
{
    find_next();
    struct sigaction inherited;
    discards_children = ((sigaction_function *)next_sigaction)(
                            SIGCHLD, NULL, &inherited) == 0 &&
                        discards(&inherited);
    pthread_atfork(exit_hooks_note_child, NULL, NULL);
}

HOOK(int, sigaction, "sigaction", int number, const struct sigaction *action,
     struct sigaction *old)
{
    find_next();
    if (number == SIGCHLD && action)
        discards_children = discards(action);
    return ((sigaction_function *)next_sigaction)(number, action, old);
}

static signal_handler *set_handler(const any_function *next, int number,
                                   signal_handler *handler)
{
    find_next();
    if (number == SIGCHLD)
        discards_children = handler == SIG_IGN;
    return ((signal_function *)*next)(number, handler);
}

HOOK(signal_handler *, signal, "signal", int number, signal_handler *handler)
{
    return set_handler(&next_signal, number, handler);
}

/* What glibc calls it under strict ISO C. */
HOOK(signal_handler *, plain_signal, "__sysv_signal", int number,
     signal_handler *handler)
{
    return set_handler(&next_plain_signal, number, handler);
}

__attribute__((destructor)) static void await_reading(void)
{
    enum { FUTEX_WAIT_REQUEST = 0 };
    struct mailbox *mailbox = own_mailbox;
    if (!mailbox || !mailbox->holds_exits)
        return;
    uint32_t begun = mailbox->readings_begun, done;
    mailbox->has_held_exit = true;
    int64_t give_up_ns = clock_now_ns() + SECOND_NS;
    while ((int32_t)((done = mailbox->readings_done) - begun) <= 0 &&
           clock_now_ns() < give_up_ns)
        syscall(SYS_futex, &mailbox->readings_done, FUTEX_WAIT_REQUEST, done,
                (const long[]){0, 100 * MS_NS});
}

static _Noreturn void leave(int status)
{
    find_next();
    await_reading();
    ((void (*)(int))next_exit)(status);
    __builtin_unreachable();
}

HOOK(void, exit_at_once, "_exit", int status)
{
    leave(status);
}

HOOK(void, iso_exit_at_once, "_Exit", int status)
{
    leave(status);
}
