/*
 * Runs the user's program, and reports it as a worker would. A process inherits
 * its parent's peak RSS, so the parent must be this small.
 *
 *     launcher -> guard -> keeper -> program
 *                       -> load, and other shell commands
 */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "harness/base/family.h"
#include "harness/base/record.h"
#include "harness/launcher/mail.h"
#include "harness/launcher/places.h"
#include "harness/launcher/runs.h"
#include "harness/launcher/server.h"
#include "harness/launcher/sharing.h"

static int run_job(struct job *job, pid_t launcher)
{
    setpgid(0, 0);
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    if (getppid() != launcher)
        return 1;
    places_fill_in(job);
    /* With a reader of its own, no record fails and ends it before it has
     * cleaned up. */
    char pipe_path[32];
    snprintf(pipe_path, sizeof pipe_path, "/proc/self/fd/%d", RECORD_FD);
    open(pipe_path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    job->mailbox_path = mail_open();
    record_add("hello\tpid=%d", (int)getpid());

    struct guard guard;
    guard_init(&guard, job);
    int status = 0;
    if (job->watch && !sharing_watch(job))
        status = W_EXITCODE(1, 0);
    else if (job->load)
        server_measure(&guard);
    else
        status = runs_measure(&guard);
    family_end_own();
    places_remove(job);
    mail_forward();
    sharing_report();
    record_add("hello\tcommand_status=%d", status);
    record_add("done");
    record_flush();
    return 0;
}

/* A kernel with no memory left may kill the guard right after the program. The
 * driver can name that cause only if it sees the signal. */
static void end_by_signal(int number)
{
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, number);
    sigprocmask(SIG_UNBLOCK, &only, NULL);
    raise(number);
}

int main(int argc, char **argv)
{
    (void)argc;
    struct job job;
    job_parse(&job, argv);
    job.group = getpgrp();
    record_open(RECORD_FD);
    fcntl(RECORD_FD, F_SETFD, FD_CLOEXEC);
    fcntl(RECORD_LIFELINE_FD, F_SETFD, FD_CLOEXEC);
    prctl(PR_SET_CHILD_SUBREAPER, 1);

    /* A script may signal its whole group, which this process leads. */
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, NULL);

    pid_t launcher = getpid(), guard = fork();
    if (guard < 0)
        record_fail("crashed", "cannot start the program: %s", strerror(errno));
    if (guard == 0)
        _exit(run_job(&job, launcher));
    int status = 0;
    /* A stop meant for the group can catch the guard just as it leaves. */
    while (waitpid(guard, &status, WUNTRACED) == guard && WIFSTOPPED(status))
        kill(guard, SIGCONT);
    family_end_own();
    if (WIFSIGNALED(status))
        end_by_signal(WTERMSIG(status));
    return status != 0;
}
