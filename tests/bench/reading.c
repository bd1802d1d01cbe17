/* Starts tests/programs/layout under the tracker, and once it is ready prints
 * the least time that a reading takes, the tracker's memory and the program's.
 *
 *     reading TRACKER PROGRAM ARGUMENT... */
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "harness/base/clock.h"
#include "harness/inspect/reading.h"

int main(int argc, char **argv)
{
    unlink("truth.json");
    pid_t pid = argc > 2 ? fork() : -1;
    if (pid < 0)
        return 2;
    if (pid == 0) {
        setenv("LD_PRELOAD", argv[1], 1);
        execv(argv[2], argv + 2);
        _exit(127);
    }
    while (access("truth.json", F_OK) != 0)
        if (usleep(10000) != 0 || waitpid(pid, NULL, WNOHANG) != 0)
            return 1;
    struct reading reading;
    int64_t least_ns = INT64_MAX;
    for (int i = 0; i < 9; i++) {
        int64_t start_ns = clock_now_ns();
        reading = reading_take((struct family){&pid, 1}, NULL, false);
        int64_t took_ns = clock_now_ns() - start_ns;
        least_ns = LESSER(least_ns, took_ns);
    }
    kill(pid, SIGKILL);
    waitpid(pid, NULL, 0);
    printf("%" PRId64 " %" PRId64 " %" PRId64 "\n", least_ns,
           reading.tracker_bytes, reading.parts.rss_bytes);
    return !reading.has_parts;
}
