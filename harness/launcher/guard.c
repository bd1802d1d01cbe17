#include "harness/launcher/guard.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/signalfd.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "harness/base/clock.h"
#include "harness/base/family.h"
#include "harness/base/record.h"
#include "harness/launcher/checked_output.h"
#include "harness/launcher/mail.h"
#include "harness/launcher/places.h"
#include "harness/launcher/sharing.h"

#define PATIENCE_NS (5 * SECOND_NS)

void guard_init(struct guard *guard, const struct job *job)
{
    sigset_t heard;
    sigemptyset(&heard);
    sigaddset(&heard, SIGCHLD);
    sigaddset(&heard, SIGTERM);
    sigaddset(&heard, SIGUSR1);
    *guard = (struct guard){
        job, .signal_fd = signalfd(-1, &heard, SFD_CLOEXEC | SFD_NONBLOCK)};
    if (guard->signal_fd < 0)
        record_fail("crashed", "cannot wait for signals: %s", strerror(errno));
    scores_init(&guard->scores, job);
}

static void take_signals(struct guard *guard)
{
    struct signalfd_siginfo info;
    while (read(guard->signal_fd, &info, sizeof info) > 0) {
        guard->is_told_to_end |= info.ssi_signo == SIGUSR1;
        guard->is_orphaned |= info.ssi_signo == SIGTERM;
    }
    struct child *children[] = {&guard->program, &guard->shell};
    int status;
    for (pid_t pid; (pid = waitpid(-1, &status, WNOHANG)) > 0;) {
        for (size_t i = 0; i < COUNT_OF(children); i++) {
            if (children[i]->pid == pid) {
                children[i]->has_ended = true;
                children[i]->status = status;
            }
        }
    }
}

static _Noreturn void clean_up(struct guard *guard)
{
    family_end_own();
    mail_forward();
    guard->program = (struct child){0};
    /* A watched run has changed nothing that a step would have to undo. */
    if (guard->duty == OWES_CONCLUSION && !guard->job->watch)
        guard_conclude(guard);
    family_end_own();
    places_remove(guard->job);
    sharing_report();
    _exit(1);
}

void guard_attend(struct guard *guard, int64_t most_ns)
{
    struct capture *captures[] = {guard->program.capture, guard->shell.capture};
    struct pollfd fds[] = {{captures[0] ? captures[0]->read_fd : -1, POLLIN, 0},
                           {captures[1] ? captures[1]->read_fd : -1, POLLIN, 0},
                           {guard->signal_fd, POLLIN, 0}};
    int64_t due_ns = mail_forward_pauses();
    struct timespec wait = clock_timespec(GREATER(LESSER(most_ns, due_ns), 0));
    ppoll(fds, COUNT_OF(fds), &wait, NULL);
    for (size_t i = 0; i < COUNT_OF(captures); i++)
        if (captures[i] && fds[i].revents)
            capture_read(captures[i]);
    if (fds[COUNT_OF(captures)].revents)
        take_signals(guard);
    if (guard->is_orphaned && (guard->duty != CONCLUDING || guard->job->watch))
        clean_up(guard);
}

void guard_start_shell(struct guard *guard, const char *line,
                       struct capture *capture)
{
    pid_t pid = fork();
    if (pid < 0)
        record_fail("crashed", "cannot start a shell: %s", strerror(errno));
    if (pid == 0) {
        /* A script's "kill 0" must not reach the program. */
        setpgid(0, 0);
        job_unblock_signals();
        int no_input[2];
        if (pipe2(no_input, O_CLOEXEC) == 0)
            dup2(no_input[0], STDIN_FILENO);
        dup2(capture->write_fd, STDOUT_FILENO);
        dup2(capture->write_fd, STDERR_FILENO);
        if (line == guard->job->load)
            checked_output_divert(guard->job);
        execlp("sh", "sh", "-c", line, (char *)NULL);
        perror("sh");
        _exit(127);
    }
    setpgid(pid, pid);
    guard->shell = (struct child){pid, .capture = capture};
}

void guard_end_shell(struct guard *guard)
{
    if (!guard->shell.has_ended) {
        family_signal_below(guard->shell.pid, SIGKILL);
        kill(-guard->shell.pid, SIGKILL);
    }
    while (!guard->shell.has_ended)
        guard_attend(guard, SECOND_NS);
    capture_finish(guard->shell.capture);
    guard->shell.capture = NULL;
}

static void run_step(struct guard *guard, const char *option, const char *line)
{
    if (!line)
        return;
    struct capture capture = capture_open(guard->job, NULL);
    guard_start_shell(guard, line, &capture);
    for (int64_t orphaned_ns = 0;
         !guard->shell.has_ended && orphaned_ns < RECORD_CLEANUP_NS;) {
        int64_t before_ns = clock_now_ns();
        guard_attend(guard, SECOND_NS);
        orphaned_ns += guard->is_orphaned ? clock_now_ns() - before_ns : 0;
    }
    guard_end_shell(guard);
    /* After a limit or Ctrl-C, that is the cause to report. */
    if (guard->shell.status != 0 && !guard->is_orphaned) {
        record_add("fail\tstatus=crashed\tmessage=%s %s%s", option,
                   guard_describe_status(guard->shell.status),
                   capture_tail(&capture));
        record_flush();
        clean_up(guard);
    }
    capture_close(&capture);
}

void guard_prepare(struct guard *guard)
{
    guard->duty = OWES_CONCLUSION;
    run_step(guard, "--prepare", guard->job->prepare);
}

void guard_conclude(struct guard *guard)
{
    guard->duty = CONCLUDING;
    run_step(guard, "--conclude", guard->job->conclude);
    guard->duty = CONCLUDED;
    if (guard->is_orphaned)
        clean_up(guard);
}

/* The id came from the program, so it is taken only for one of its own. */
static bool is_asleep(const struct guard *guard, pid_t pid)
{
    struct family family = family_below(guard->program.pid);
    bool is_own = false;
    for (size_t i = 0; i < family.count; i++)
        is_own |= family.pids[i] == pid;
    free(family.pids);
    return is_own && family_state(pid) == 'S' &&
           !family_has_runnable_below(guard->program.pid);
}

/* A program that allocates does it in its next allocation, and one that sleeps
 * on a signal. One that does neither is given up on. */
static void await_recount(struct guard *guard)
{
    const int64_t quiet_ns = 200 * MS_NS;
    struct mailbox_recount *recount = mail_recount();
    enum recount_state unasked = RECOUNT_NOT_WANTED;
    if (!recount->pid || !atomic_compare_exchange_strong(
                             &recount->state, &unasked, RECOUNT_WANTED))
        return;
    int64_t start_ns = clock_now_ns();
    while (!guard->program.has_ended && recount->state != RECOUNT_DONE) {
        int64_t waited_ns = clock_now_ns() - start_ns;
        bool has_begun = recount->state == RECOUNT_BEGUN;
        if (waited_ns > (has_begun ? 4 * PATIENCE_NS : 5 * quiet_ns))
            break;
        if (!has_begun && waited_ns > quiet_ns &&
            is_asleep(guard, recount->pid))
            syscall(SYS_tgkill, recount->pid, recount->pid, RECOUNT_SIGNAL);
        guard_attend(guard, 10 * MS_NS);
    }
}

void guard_stop_program(struct guard *guard)
{
    await_recount(guard);
    bool can_lose_nothing = guard->job->watch && !guard->job->conclude;
    int64_t firmly_at_ns =
        clock_now_ns() + (can_lose_nothing ? 0 : PATIENCE_NS);
    if (!guard->program.has_ended)
        family_signal_below(guard->program.pid, SIGTERM);
    while (!guard->program.has_ended) {
        if (clock_now_ns() >= firmly_at_ns)
            family_signal_below(guard->program.pid, SIGKILL);
        guard_attend(guard, 10 * MS_NS);
    }
}

void guard_fail(struct guard *guard, const char *status, const char *cause,
                const struct capture *output)
{
    const char *tail = capture_tail(output);
    mail_forward();
    record_add("fail\tstatus=%s\tmessage=%s; %s%s", status, cause,
               *tail ? "its output ends" : "it printed nothing", tail);
    record_flush();
    guard_stop_program(guard);
    clean_up(guard);
}

const char *guard_describe_status(int status)
{
    static char text[96];
    if (WIFSIGNALED(status))
        snprintf(text, sizeof text, "was killed by signal %d (%s)",
                 WTERMSIG(status), strsignal(WTERMSIG(status)));
    else
        snprintf(text, sizeof text, "exited with status %d",
                 WEXITSTATUS(status));
    return text;
}
