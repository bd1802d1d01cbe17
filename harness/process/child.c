#include "harness/process/child.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "harness/base/clock.h"
#include "harness/base/family.h"
#include "harness/base/sysfile.h"
#include "harness/process/suspend.h"

enum { FIRST_SPARE_FD = RECORD_TRACE_FD + 1 };
enum { RECORDS, OUTPUT, LIFELINE, NO_INPUT };
enum { READ_END, WRITE_END };

static void close_end(int *fd)
{
    if (*fd >= 0)
        close(*fd);
    *fd = -1;
}

/* Both ends lie above the numbers that the child's descriptors will take. */
static bool open_pipe(int *ends)
{
    int low[2];
    if (pipe2(low, O_CLOEXEC) != 0)
        return false;
    for (int i = 0; i < 2; i++) {
        ends[i] = fcntl(low[i], F_DUPFD_CLOEXEC, FIRST_SPARE_FD);
        close(low[i]);
    }
    return ends[READ_END] >= 0 && ends[WRITE_END] >= 0;
}

static void plan_descriptors(const struct child *child,
                             posix_spawn_file_actions_t *actions)
{
    const struct process_request *request = child->request;
    int output = child->pipes[OUTPUT][WRITE_END];
    posix_spawn_file_actions_init(actions);
    if (request->data_fd > 0)
        posix_spawn_file_actions_adddup2(actions, request->data_fd,
                                         RECORD_TRACE_FD);
    /* An empty pipe, not /dev/null, which a bare board may lack. */
    if (request->input)
        posix_spawn_file_actions_addopen(actions, STDIN_FILENO, request->input,
                                         O_RDONLY, 0);
    else
        posix_spawn_file_actions_adddup2(
            actions, child->pipes[NO_INPUT][READ_END], STDIN_FILENO);
    if (request->drop_stdout && !request->show_output)
        posix_spawn_file_actions_addopen(actions, STDOUT_FILENO, "/dev/null",
                                         O_WRONLY, 0);
    else
        posix_spawn_file_actions_adddup2(actions, output, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(actions, output, STDERR_FILENO);
    posix_spawn_file_actions_adddup2(actions, child->pipes[RECORDS][WRITE_END],
                                     RECORD_FD);
    posix_spawn_file_actions_adddup2(actions, child->pipes[LIFELINE][READ_END],
                                     RECORD_LIFELINE_FD);
}

static bool spawn(struct child *child, struct error *err)
{
    const struct process_request *request = child->request;
    posix_spawn_file_actions_t actions;
    plan_descriptors(child, &actions);
    posix_spawnattr_t attributes;
    sigset_t none, all;
    sigemptyset(&none);
    sigfillset(&all);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP |
                                              POSIX_SPAWN_SETSIGMASK |
                                              POSIX_SPAWN_SETSIGDEF);

    /* Inherited, because allocators count their CPUs before main. */
    cpu_set_t own_cpus[CPU_SETS];
    bool pinned = request->cpus &&
                  sched_getaffinity(0, sizeof own_cpus, own_cpus) == 0 &&
                  sched_setaffinity(0, sizeof(cpu_set_t), request->cpus) == 0;
    int failure = request->cpus && !pinned
                      ? errno
                      : posix_spawnp(&child->pid, request->argv[0], &actions,
                                     &attributes, request->argv, request->env);
    if (pinned)
        sched_setaffinity(0, sizeof own_cpus, own_cpus);
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    errno = failure;
    return !failure || error_errno(err, "cannot start %s", request->argv[0]);
}

/* Only the driver holds the write end. When that closes, as it does even on
 * SIGKILL, the kernel signals the owner of the read end: the whole group. */
static void arm_lifeline(const struct child *child)
{
    int fd = child->pipes[LIFELINE][READ_END];
    fcntl(fd, F_SETOWN, -child->pid);
    fcntl(fd, F_SETSIG, SIGKILL);
    fcntl(fd, F_SETFL, O_ASYNC);
}

/* So that a kernel with no memory left kills it, and not the driver or sshd. */
static void offer_to_oom_killer(pid_t pid)
{
    int fd = open(proc_path(pid, "oom_score_adj").text, O_WRONLY | O_CLOEXEC);
    if (fd >= 0) {
        dprintf(fd, "1000");
        close(fd);
    }
}

/* Of the whole machine, since Linux 4.13; before that, UNKNOWN. */
static int64_t count_oom_kills(void)
{
    return sysfile_field("/proc/vmstat", "oom_kill ");
}

/* Returns 0 if there is nothing to read now; closes the pipe at its end. */
static size_t read_some(int *fd, char *buffer, size_t capacity)
{
    ssize_t got = *fd < 0 ? 0 : read(*fd, buffer, capacity);
    if (got == 0)
        close_end(fd);
    return got > 0 ? (size_t)got : 0;
}

static bool read_records(struct child *child)
{
    size_t got = read_some(&child->pipes[RECORDS][READ_END],
                           child->records + child->record_bytes,
                           sizeof child->records - child->record_bytes);
    /* A NUL would hide the rest of its line from the reader. */
    char *fresh = child->records + child->record_bytes;
    for (char *at = fresh; (at = memchr(at, '\0', (size_t)(fresh + got - at)));)
        *at = '?';
    char *line = child->records, *end = line + child->record_bytes + got,
         *newline;
    while ((newline = memchr(line, '\n', (size_t)(end - line)))) {
        *newline = '\0';
        child->request->on_record(child->request->context, line);
        line = newline + 1;
    }
    /* Its reader will refuse a line this long. */
    if (end - line > RECORD_MAX_BYTES) {
        line[RECORD_MAX_BYTES] = '\0';
        child->request->on_record(child->request->context, line);
        line = end;
    }
    child->record_bytes = (size_t)(end - line);
    memmove(child->records, line, child->record_bytes);
    return got > 0;
}

static bool read_output(struct child *child)
{
    char *output = child->outcome->output;
    size_t capacity = sizeof child->outcome->output - 1;
    if (child->output_bytes == capacity) {
        child->output_bytes = capacity / 2;
        memmove(output, output + capacity - child->output_bytes,
                child->output_bytes);
    }
    char *fresh = output + child->output_bytes;
    size_t got = read_some(&child->pipes[OUTPUT][READ_END], fresh,
                           capacity - child->output_bytes);
    if (child->request->show_output)
        fwrite(fresh, 1, got, stderr);
    for (size_t i = 0; i < got; i++)
        if (!fresh[i])
            fresh[i] = ' ';
    child->output_bytes += got;
    output[child->output_bytes] = '\0';
    if (got > 0 && child->request->on_output)
        child->request->on_output(child->request->context, fresh);
    return got > 0;
}

static void close_pipes(struct child *child)
{
    for (int i = 0; i < CHILD_PIPES; i++) {
        close_end(&child->pipes[i][READ_END]);
        close_end(&child->pipes[i][WRITE_END]);
    }
}

bool child_start(struct child *child, const struct process_request *request,
                 struct process_outcome *outcome, struct error *err)
{
    *child = (struct child){request, outcome,
                            .pipes = {{-1, -1}, {-1, -1}, {-1, -1}, {-1, -1}}};
    outcome->output[0] = '\0';
    child->oom_kills_before = count_oom_kills();
    bool ok = true;
    for (int i = 0; ok && i < CHILD_PIPES; i++)
        ok = open_pipe(child->pipes[i]) ||
             error_errno(err, "cannot make a pipe");
    if (ok && request->detects_reading)
        ok = write(child->pipes[NO_INPUT][WRITE_END], "\n", 1) == 1 ||
             error_errno(err, "cannot write to a pipe");
    if (!ok || !spawn(child, err)) {
        close_pipes(child);
        return false;
    }
    offer_to_oom_killer(child->pid);
    arm_lifeline(child);
    close_end(&child->pipes[NO_INPUT][WRITE_END]);
    for (int i = RECORDS; i <= OUTPUT; i++) {
        close_end(&child->pipes[i][WRITE_END]);
        fcntl(child->pipes[i][READ_END], F_SETFL, O_NONBLOCK);
    }
    return true;
}

void child_prepare_poll(const struct child *child, struct pollfd *fds)
{
    for (int i = RECORDS; i <= OUTPUT; i++)
        fds[i] = (struct pollfd){child->pipes[i][READ_END], POLLIN, 0};
}

void child_read(struct child *child, const struct pollfd *fds)
{
    if (fds[RECORDS].revents)
        read_records(child);
    if (fds[OUTPUT].revents)
        read_output(child);
}

bool child_has_ended(const struct child *child)
{
    siginfo_t info = {0};
    int options = WEXITED | WNOHANG | WNOWAIT;
    return waitid(P_PID, (id_t)child->pid, &info, options) != 0 ||
           info.si_pid != 0;
}

static void await_guard(struct child *child)
{
    int64_t give_up_ns = clock_now_ns() + RECORD_CLEANUP_NS + 11 * SECOND_NS;
    while (child->pipes[RECORDS][READ_END] >= 0 &&
           clock_now_ns() < give_up_ns) {
        struct pollfd fds[CHILD_POLLED_PIPES];
        child_prepare_poll(child, fds);
        poll(fds, COUNT_OF(fds), 100);
        child_read(child, fds);
    }
}

void child_end(struct child *child)
{
    if (!child->request->has_guard && !suspend_adopts_orphans())
        family_signal_below(child->pid, SIGKILL);
    kill(-child->pid, SIGKILL);
    kill(child->pid, SIGKILL);
    fcntl(child->pipes[LIFELINE][READ_END], F_SETFL, 0);
    waitpid(child->pid, &child->outcome->wait_status, 0);

    child->outcome->met_oom_killer =
        count_oom_kills() > child->oom_kills_before;

    if (child->request->has_guard)
        await_guard(child);

    /* Bounded, since a daemon that left the group may write for ever. */
    for (int i = 0; i < 1024 && read_records(child) + read_output(child) > 0;
         i++)
        continue;
    child->outcome->read_stdin =
        child->request->detects_reading &&
        read(child->pipes[NO_INPUT][READ_END], &(char){0}, 1) == 0;
    close_pipes(child);
}
