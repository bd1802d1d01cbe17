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

enum { MAX_SIDES = SUSPEND_MAX_GROUPS, MESSAGE_TAIL_BYTES = 400 };

struct side {
    struct child child;
    bool alive;
    int64_t ran_ns;
};

/* One process, or two that take turns. */
struct watch {
    struct side sides[MAX_SIDES];
    size_t turn; /* The side that is running. */
    int64_t turn_start_ns, turn_end_ns, tick_ns;
    sigset_t while_waiting;
};

static size_t other_than(size_t side)
{
    return 1 - side;
}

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
    const struct process_request *request =
        watch->sides[watch->turn].child.request;
    int64_t now_ns = clock_now_ns();
    if (request->slice_ns && request->on_turn)
        request->on_turn(request->context, watch->turn_start_ns, now_ns);
    watch->turn_start_ns = now_ns;
}

static void pass_turn(struct watch *watch, int64_t now_ns)
{
    size_t last = watch->turn, next = other_than(last);
    if (watch->sides[last].alive) {
        signal_side(&watch->sides[last].child, SIGSTOP);
        set_running(watch, last, false);
    }
    note_turn(watch);
    const struct child *child = &watch->sides[next].child;
    signal_side(child, SIGCONT);
    set_running(watch, next, true);
    watch->turn = next;
    watch->turn_end_ns = now_ns + child->request->slice_ns;
}

static void end_side(struct watch *watch, size_t index, enum process_end end)
{
    struct side *side = &watch->sides[index];
    if (!side->alive)
        return;
    side->alive = false;
    side->child.outcome->end = end;
    suspend_set_group(index, (struct suspend_group){0});
    child_end(&side->child);
}

/* Ends a side if it is time to, and the other too unless it ended well. */
static void check_side(struct watch *watch, size_t index, bool tick)
{
    const struct side *side = &watch->sides[index];
    const struct process_request *request = side->child.request;
    if (!side->alive)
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

    if (!side->alive && side->child.outcome->wait_status != 0)
        end_side(watch, other_than(index), PROCESS_ABANDONED);
}

static void wait_and_read(struct watch *watch, int64_t wait_ns)
{
    struct pollfd fds[MAX_SIDES * CHILD_POLLED_PIPES];
    for (size_t i = 0; i < COUNT_OF(fds); i++)
        fds[i] = (struct pollfd){.fd = -1};
    for (size_t i = 0; i < MAX_SIDES; i++)
        if (watch->sides[i].alive)
            child_prepare_poll(&watch->sides[i].child,
                               fds + i * CHILD_POLLED_PIPES);

    struct timespec wait = clock_timespec(GREATER(wait_ns, 0));
    ppoll(fds, COUNT_OF(fds), &wait, &watch->while_waiting);
    for (size_t i = 0; i < MAX_SIDES; i++)
        if (watch->sides[i].alive)
            child_read(&watch->sides[i].child, fds + i * CHILD_POLLED_PIPES);
}

static void watch_to_the_end(struct watch *watch)
{
    int64_t now_ns = suspend_clock_ns();
    watch->tick_ns = now_ns + TICK_NS / 5;
    for (;;) {
        bool tick = now_ns >= watch->tick_ns;
        if (tick)
            watch->tick_ns = now_ns + TICK_NS;
        for (size_t i = 0; i < MAX_SIDES; i++)
            check_side(watch, i, tick);

        bool own_alive = watch->sides[watch->turn].alive;
        bool other_alive = watch->sides[other_than(watch->turn)].alive;
        if (!own_alive && !other_alive) {
            note_turn(watch);
            return;
        }
        int64_t wake_ns = watch->tick_ns;
        if (other_alive) {
            if (!own_alive || now_ns >= watch->turn_end_ns)
                pass_turn(watch, now_ns);
            wake_ns = LESSER(wake_ns, watch->turn_end_ns);
        }

        int64_t before_ns = now_ns;
        wait_and_read(watch, wake_ns - now_ns);
        suspend_note_sleep(suspend_clock_ns() - before_ns);
        now_ns = suspend_clock_ns();
        watch->sides[watch->turn].ran_ns += now_ns - before_ns;
    }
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

/* The last first, so that each is stopped before the next is started. */
static bool start_sides(struct watch *watch,
                        const struct process_request *requests,
                        struct process_outcome *outcomes, size_t count,
                        struct error *err)
{
    for (size_t i = count; i-- > 0;) {
        struct side *side = &watch->sides[i];
        side->alive =
            child_start(&side->child, &requests[i], &outcomes[i], err);
        if (!side->alive) {
            end_side(watch, other_than(i), PROCESS_ABANDONED);
            return false;
        }
        if (i > 0)
            kill(-side->child.pid, SIGSTOP);
        set_running(watch, i, i == 0);
    }
    watch->turn_end_ns = suspend_clock_ns() + requests[0].slice_ns;
    return true;
}

static bool run_sides(const struct process_request *requests,
                      struct process_outcome *outcomes, size_t count,
                      struct error *err)
{
    struct watch *watch = memory_new(1, sizeof *watch);
    hold_signals(&watch->while_waiting);
    watch->turn_start_ns = clock_now_ns();
    int suspensions = suspend_count();
    bool started = start_sides(watch, requests, outcomes, count, err);
    if (started)
        watch_to_the_end(watch);
    if (suspend_adopts_orphans())
        family_end_own();
    for (size_t i = 0; i < count; i++)
        outcomes[i].suspended = suspend_count() != suspensions;
    sigprocmask(SIG_SETMASK, &watch->while_waiting, NULL);
    free(watch);
    return started;
}

bool process_run(const struct process_request *request,
                 struct process_outcome *outcome, struct error *err)
{
    return run_sides(request, outcome, 1, err);
}

bool process_run_in_turns(const struct process_request requests[2],
                          struct process_outcome outcomes[2], struct error *err)
{
    return run_sides(requests, outcomes, 2, err);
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
