#include "harness/process/process.h"

#include <ctype.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

#include "harness/base/clock.h"
#include "harness/base/family.h"
#include "harness/base/memory.h"
#include "harness/base/text.h"
#include "harness/process/child.h"
#include "harness/process/interrupt.h"
#include "harness/process/suspend.h"

#define TICK_NS (10 * MS_NS)

enum { MESSAGE_TAIL_BYTES = 400 };

struct side {
    const struct process_request *request;
    struct process_outcome *outcome;
    enum { UNSTARTED, ALIVE, ENDED } state;
    struct child child;
    int64_t ran_ns;
};

/* One process, or several that take turns. */
struct watch {
    struct side *sides;
    size_t count;
    size_t turn; /* The side that is running. */
    int64_t turn_start_ns, turn_end_ns;
    sigset_t while_waiting;
};

static struct suspend_group group_of(const struct child *child, bool running)
{
    return (struct suspend_group){
        child->pid, child->request->disposable ? SIGKILL : SIGSTOP,
        running ? SIGCONT : 0, child->request->has_guard};
}

/* A worker of gcbench's own is one process, and a turn has no time to spare. */
static void signal_side(const struct child *child, int number)
{
    if (child->request->has_guard)
        suspend_signal_group(group_of(child, true), number);
    else
        kill(-child->pid, number);
}

static void set_running(struct watch *watch, size_t index, bool running)
{
    suspend_set_group(index, group_of(&watch->sides[index].child, running));
}

static void note_turn(struct watch *watch)
{
    const struct process_request *request = watch->sides[watch->turn].request;
    int64_t now_ns = clock_now_ns();
    if (request->turn_ns && request->on_turn)
        request->on_turn(request->context, watch->turn_start_ns, now_ns);
    watch->turn_start_ns = now_ns;
}

static double progress_of(const struct side *side)
{
    return (double)side->ran_ns /
           (double)GREATER(side->request->expected_ns, 1);
}

/* The first of those that are least far on; `count` if all have ended. */
static size_t next_side(const struct watch *watch)
{
    size_t next = watch->count;
    for (size_t i = 0; i < watch->count; i++)
        if (watch->sides[i].state != ENDED &&
            (next == watch->count ||
             progress_of(&watch->sides[i]) < progress_of(&watch->sides[next])))
            next = i;
    return next;
}

/* A side starts with its first turn, so that none runs in another's. */
static bool give_turn(struct watch *watch, size_t next, struct error *err)
{
    struct side *last = &watch->sides[watch->turn], *side = &watch->sides[next];
    if (side != last) {
        if (last->state == ALIVE) {
            signal_side(&last->child, SIGSTOP);
            set_running(watch, watch->turn, false);
        }
        note_turn(watch);
    }
    if (side->state == UNSTARTED &&
        !child_start(&side->child, side->request, side->outcome, err))
        return false;
    if (side->state == ALIVE && side != last)
        signal_side(&side->child, SIGCONT);
    side->state = ALIVE;
    set_running(watch, next, true);
    watch->turn = next;
    watch->turn_end_ns = watch->count > 1
                             ? suspend_clock_ns() + side->request->turn_ns
                             : INT64_MAX;
    return true;
}

static void end_side(struct watch *watch, size_t index, enum process_end end)
{
    struct side *side = &watch->sides[index];
    if (side->state != ENDED)
        side->outcome->end = end;
    if (side->state == ALIVE) {
        suspend_set_group(index, (struct suspend_group){0});
        child_end(&side->child);
    }
    side->state = ENDED;
}

static void abandon_all(struct watch *watch)
{
    for (size_t i = 0; i < watch->count; i++)
        end_side(watch, i, PROCESS_ABANDONED);
}

/* Ends a side if it is time to, and the others too unless it ended well. */
static void check_side(struct watch *watch, size_t index, bool tick)
{
    const struct side *side = &watch->sides[index];
    const struct process_request *request = side->request;
    if (side->state != ALIVE)
        return;
    if (child_has_ended(&side->child))
        end_side(watch, index, PROCESS_ENDED);
    else if (interrupt_signal())
        end_side(watch, index, PROCESS_INTERRUPTED);
    else if (side->ran_ns >= request->timeout_ns)
        end_side(watch, index, PROCESS_TIMED_OUT);
    else if (tick && request->on_tick &&
             !request->on_tick(request->context, side->child.pid,
                               clock_now_ns()))
        end_side(watch, index, PROCESS_STOPPED);

    if (side->state == ENDED && side->outcome->wait_status != 0)
        abandon_all(watch);
}

static void wait_and_read(struct watch *watch, int64_t wait_ns)
{
    struct pollfd fds[MOST_IN_TURNS * CHILD_POLLED_PIPES];
    for (size_t i = 0; i < COUNT_OF(fds); i++)
        fds[i] = (struct pollfd){.fd = -1};
    for (size_t i = 0; i < watch->count; i++)
        if (watch->sides[i].state == ALIVE)
            child_prepare_poll(&watch->sides[i].child,
                               fds + i * CHILD_POLLED_PIPES);

    struct timespec wait = clock_timespec(GREATER(wait_ns, 0));
    ppoll(fds, COUNT_OF(fds), &wait, &watch->while_waiting);
    for (size_t i = 0; i < watch->count; i++)
        if (watch->sides[i].state == ALIVE)
            child_read(&watch->sides[i].child, fds + i * CHILD_POLLED_PIPES);
}

static bool watch_to_the_end(struct watch *watch, struct error *err)
{
    int64_t now_ns = suspend_clock_ns(), tick_ns = now_ns + TICK_NS / 5;
    for (size_t next; (next = next_side(watch)) < watch->count;) {
        if ((watch->sides[watch->turn].state != ALIVE ||
             now_ns >= watch->turn_end_ns) &&
            !give_turn(watch, next, err))
            return false;
        int64_t before_ns = suspend_clock_ns();
        wait_and_read(watch, LESSER(tick_ns, watch->turn_end_ns) - before_ns);
        suspend_note_sleep(suspend_clock_ns() - before_ns);
        int64_t after_ns = suspend_clock_ns();
        watch->sides[watch->turn].ran_ns += after_ns - now_ns;
        now_ns = after_ns;

        bool tick = now_ns >= tick_ns;
        if (tick)
            tick_ns = now_ns + TICK_NS;
        for (size_t i = 0; i < watch->count; i++)
            check_side(watch, i, tick && i == watch->turn);
    }
    note_turn(watch);
    return true;
}

static void wake(int number)
{
    (void)number;
}

/* These get through only inside ppoll. So no ending is slept through, and
 * Ctrl-Z never meets a process that it does not know of. */
static void hold_signals(sigset_t *before)
{
    sigset_t held;
    sigemptyset(&held);
    sigaddset(&held, SIGCHLD);
    suspend_add_signals(&held);
    sigaction(SIGCHLD,
              &(struct sigaction){.sa_handler = wake,
                                  .sa_flags = SA_RESTART | SA_NOCLDSTOP},
              NULL);
    sigprocmask(SIG_BLOCK, &held, before);
}

bool process_run_in_turns(const struct process_request *requests,
                          struct process_outcome *outcomes, size_t count,
                          struct error *err)
{
    struct watch watch = {memory_new(count, sizeof *watch.sides), count,
                          .turn_start_ns = clock_now_ns()};
    for (size_t i = 0; i < count; i++)
        watch.sides[i] = (struct side){&requests[i], &outcomes[i]};
    hold_signals(&watch.while_waiting);
    int suspensions = suspend_count();
    bool started = watch_to_the_end(&watch, err);
    abandon_all(&watch);
    if (suspend_adopts_orphans())
        family_end_own();
    for (size_t i = 0; i < count; i++)
        outcomes[i].suspended = suspend_count() != suspensions;
    sigprocmask(SIG_SETMASK, &watch.while_waiting, NULL);
    free(watch.sides);
    return started;
}

bool process_run(const struct process_request *request,
                 struct process_outcome *outcome, struct error *err)
{
    return process_run_in_turns(request, outcome, 1, err);
}

char *process_describe_end(int wait_status, const char *output)
{
    char *message =
        WIFSIGNALED(wait_status)
            ? text_format("killed by signal %d (%s)", WTERMSIG(wait_status),
                          strsignal(WTERMSIG(wait_status)))
            : text_format("exited with status %d", WEXITSTATUS(wait_status));
    size_t length = strlen(output);
    const char *start = output + length - LESSER(length, MESSAGE_TAIL_BYTES);
    while ((*start & 0xc0) == 0x80) /* Not in the middle of a character. */
        start++;
    char *tail = text_copy(start);
    for (char *at = tail; *at; at++)
        if (iscntrl((unsigned char)*at))
            *at = ' ';
    if (*text_trim(tail))
        text_append(&message, ": ", "%s%s", start > output ? "..." : "",
                    text_trim(tail));
    free(tail);
    return message;
}
