#include "harness/launcher/keeper.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "harness/base/clock.h"
#include "harness/base/family.h"
#include "harness/base/mailbox.h"
#include "harness/base/record.h"
#include "harness/base/sysfile.h"
#include "harness/launcher/checked_output.h"
#include "harness/launcher/places.h"

static _Noreturn void become_program(const struct job *job, int output_fd)
{
    job_unblock_signals();
    size_t at = 0;
    for (char *assignment; (assignment = job_next(job, "env", &at));)
        putenv(assignment);
    setenv(MAILBOX_VARIABLE, job->mailbox_path, 1);
    if (output_fd >= 0) {
        dup2(output_fd, STDOUT_FILENO);
        dup2(output_fd, STDERR_FILENO);
    }
    if (!job->load)
        checked_output_divert(job);
    execvp(job->command[0],
           job->folder ? places_match_files(job) : job->command);
    perror(job->command[0]);
    _exit(127);
}

static int64_t cpu_ns(const struct rusage *usage)
{
    return ((int64_t)usage->ru_utime.tv_sec + usage->ru_stime.tv_sec) *
               SECOND_NS +
           ((int64_t)usage->ru_utime.tv_usec + usage->ru_stime.tv_usec) * US_NS;
}

/* Leaves the program a zombie, whose figures can still be read. */
static void await_end(pid_t program)
{
    for (;;) {
        siginfo_t info = {0};
        waitid(P_ALL, 0, &info, WEXITED | WNOWAIT);
        if (info.si_pid == program)
            return;
        if (info.si_pid > 0)
            waitpid(info.si_pid, NULL, 0);
    }
}

/* If other threads or processes did some, their waiting is not seen. */
static bool did_all_the_work(struct schedstat main_thread, int64_t used_ns)
{
    int64_t slack_ns = used_ns / 100 + 100 * US_NS;
    return main_thread.running_ns != UNKNOWN &&
           used_ns - main_thread.running_ns <= slack_ns;
}

static int64_t family_cpu_ns(void)
{
    struct rusage reaped;
    getrusage(RUSAGE_CHILDREN, &reaped);
    return cpu_ns(&reaped) + family_cpu_ns_below(getpid());
}

static bool has_crashed(int status)
{
    int number = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    return number == SIGSEGV || number == SIGBUS || number == SIGABRT ||
           number == SIGILL || number == SIGFPE;
}

/* A start script may leave the work itself in the background. So the run goes
 * on while what is left is busy. Returns false if some of it has fallen idle.
 */
static bool await_background(struct ending *ending, int64_t start_ns)
{
    enum { BUSY_DIVISOR = 5 };
    const int64_t tick_ns = 10 * MS_NS, idle_ns = 250 * MS_NS;
    sigset_t children;
    sigemptyset(&children);
    sigaddset(&children, SIGCHLD);
    int64_t busy_ns = clock_now_ns(), busy_cpu_ns = UNKNOWN;
    for (;;) {
        int status = 0;
        pid_t reaped = waitpid(-1, &status, WNOHANG);
        int64_t now_ns = clock_now_ns();
        if (reaped < 0 || has_crashed(status)) {
            ending->wall_ns =
                busy_cpu_ns == UNKNOWN ? ending->wall_ns : now_ns - start_ns;
            ending->status = reaped < 0 ? ending->status : status;
            return true;
        }
        if (reaped > 0)
            continue;
        int64_t used_ns = family_cpu_ns();
        if (busy_cpu_ns == UNKNOWN ||
            used_ns - busy_cpu_ns >
                GREATER(now_ns - busy_ns, tick_ns) / BUSY_DIVISOR) {
            ending->wall_ns = now_ns - start_ns;
            busy_ns = now_ns;
            busy_cpu_ns = used_ns;
        } else if (now_ns - busy_ns > idle_ns &&
                   !family_has_runnable_below(getpid())) {
            return false;
        }
        sigtimedwait(&children, NULL,
                     &(struct timespec){.tv_nsec = (long)tick_ns});
    }
}

static struct ending keep(const struct job *job, int output_fd, bool may_detach)
{
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    setpgid(0, job->group);
    lseek(STDIN_FILENO, 0, SEEK_SET);
    int64_t start_ns = clock_now_ns();
    pid_t program = fork();
    if (program == 0)
        become_program(job, output_fd);
    if (program < 0)
        record_fail("crashed", "cannot start the program: %s", strerror(errno));
    await_end(program);

    struct ending ending = {.start_ns = start_ns,
                            .wall_ns = clock_now_ns() - start_ns};
    struct schedstat main_thread =
        sysfile_schedstat(proc_path(program, "schedstat").text);
    waitpid(program, &ending.status, 0);
    if (may_detach && ending.status == 0) {
        while (wait(&ending.status) > 0)
            ending.wall_ns = clock_now_ns() - start_ns;
        /* A script may ask what it left in the background to end. */
        if (WIFSIGNALED(ending.status) && WTERMSIG(ending.status) == SIGTERM)
            ending.status = 0;
    } else if (job_accepts(job, ending.status)) {
        ending.left_idlers = !await_background(&ending, start_ns);
    }
    family_end_own();

    getrusage(RUSAGE_CHILDREN, &ending.usage);
    ending.cpu_ns = cpu_ns(&ending.usage);
    ending.waiting_ns = did_all_the_work(main_thread, ending.cpu_ns)
                            ? main_thread.waiting_ns
                            : UNKNOWN;
    return ending;
}

struct keeper keeper_start(const struct job *job, int output_fd,
                           bool may_detach)
{
    int ends[2];
    pid_t pid = pipe2(ends, O_CLOEXEC) == 0 ? fork() : -1;
    if (pid < 0)
        record_fail("crashed", "cannot start the program: %s", strerror(errno));
    if (pid == 0) {
        struct ending ending = keep(job, output_fd, may_detach);
        _exit(write(ends[1], &ending, sizeof ending) < 0);
    }
    close(ends[1]);
    record_add("hello\ttree=%d", (int)pid);
    record_flush();
    return (struct keeper){pid, ends[0]};
}

struct ending keeper_ending(struct keeper keeper)
{
    struct ending ending;
    if (read(keeper.ending_fd, &ending, sizeof ending) != sizeof ending)
        ending = (struct ending){.status = W_EXITCODE(0, SIGKILL),
                                 .waiting_ns = UNKNOWN};
    close(keeper.ending_fd);
    return ending;
}
