/* Runs the user's command, and reports it as a worker would.
 *
 *     launcher WARMUP ITERATIONS NAME=VALUE... -- COMMAND [ARG...]
 *
 * A process inherits its parent's peak RSS, so the parent must be this small.
 * The variables apply to the command alone. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "harness/base/clock.h"
#include "harness/base/record.h"
#include "harness/base/sysfile.h"

static _Noreturn void become_command(char **words, const char *pipe_path)
{
    for (; strcmp(*words, "--") != 0; words++)
        putenv(*words);
    setenv(RECORD_PIPE_VARIABLE, pipe_path, 1);
    execvp(words[1], words + 1);
    perror(words[1]);
    _exit(127);
}

static int64_t cpu_ns(const struct rusage *usage)
{
    return ((int64_t)usage->ru_utime.tv_sec + usage->ru_stime.tv_sec) *
               SECOND_NS +
           ((int64_t)usage->ru_utime.tv_usec + usage->ru_stime.tv_usec) * US_NS;
}

/* Leaves the command a zombie, whose figures can still be read. Orphans that
 * end before it are reaped, and so counted. */
static void await_end(pid_t command)
{
    for (;;) {
        siginfo_t info = {0};
        waitid(P_ALL, 0, &info, WEXITED | WNOWAIT);
        if (info.si_pid == command)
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

/* Returns the command's wait status. */
static int run_once(char **words, const char *pipe_path, bool warmup)
{
    struct rusage before, after;
    getrusage(RUSAGE_CHILDREN, &before);
    lseek(STDIN_FILENO, 0, SEEK_SET);
    int64_t start_ns = clock_now_ns();
    pid_t command = fork();
    if (command == 0)
        become_command(words, pipe_path);
    if (command < 0)
        record_fail("crashed", "cannot start the command: %s", strerror(errno));
    await_end(command);
    int64_t wall_ns = clock_now_ns() - start_ns;
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/schedstat", (int)command);
    struct schedstat main_thread = sysfile_schedstat(path);
    int status = 0;
    waitpid(command, &status, 0);
    getrusage(RUSAGE_CHILDREN, &after);
    int64_t used_ns = cpu_ns(&after) - cpu_ns(&before);

    record_add("iteration\twarmup=%d\tpasses=1\twall_ns=%" PRId64
               "\tcpu_ns=%" PRId64,
               warmup, wall_ns, used_ns);
    if (did_all_the_work(main_thread, used_ns))
        record_add("iteration+\twaiting_ns=%" PRId64, main_thread.waiting_ns);
    record_add(
        "iteration+\tminor_faults=%ld\tmajor_faults=%ld\tvoluntary_switches=%"
        "ld\tinvoluntary_switches=%ld",
        after.ru_minflt - before.ru_minflt, after.ru_majflt - before.ru_majflt,
        after.ru_nvcsw - before.ru_nvcsw, after.ru_nivcsw - before.ru_nivcsw);
    record_add("fork\tpeak_rss_bytes=%" PRId64,
               (int64_t)after.ru_maxrss * 1024);
    record_flush();
    return status;
}

int main(int argc, char **argv)
{
    if (argc < 5)
        record_fail("refused", "this program is started by gcbench");
    record_open(RECORD_FD);
    fcntl(RECORD_FD, F_SETFD, FD_CLOEXEC);
    fcntl(RECORD_LIFELINE_FD, F_SETFD, FD_CLOEXEC);
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    record_add("hello\tpid=%d", (int)getpid());
    record_flush();

    /* By path, since programs close descriptors that they do not know. */
    char pipe_path[64];
    snprintf(pipe_path, sizeof pipe_path, "/proc/%d/fd/%d", (int)getpid(),
             RECORD_FD);
    long warmup = strtol(argv[1], NULL, 10),
         total = warmup + strtol(argv[2], NULL, 10);
    int status = 0;
    for (long i = 0; status == 0 && i < total; i++)
        status = run_once(argv + 3, pipe_path, i < warmup);
    record_add("hello\tcommand_status=%d", status);
    record_add("done");
    record_flush();
    return 0;
}
