/* Runs one measured process to its end, in a process group of its own that
 * dies with the driver, however the driver dies. */
#ifndef GCBENCH_PROCESS_PROCESS_H
#define GCBENCH_PROCESS_PROCESS_H

#include <sched.h>
#include <sys/types.h>

#include "harness/base/error.h"

struct process_request {
    char **argv, **env;
    const cpu_set_t *cpus; /* NULL: the driver's own. */
    int64_t timeout_ns;
    const char *input; /* A file for standard input; NULL for none. */
    int data_fd;       /* Passed on as RECORD_TRACE_FD, if above 0. */
    bool drop_stdout;  /* Keep only standard error for the message. */
    bool show_output;  /* Both streams go to the driver's stderr too. */

    void *context;
    void (*on_record)(void *context, char *line);

    /* Optional; called every 10 ms. Returning false stops the process. */
    bool (*on_tick)(void *context, pid_t pid, int64_t now_ns);
};

enum process_end {
    PROCESS_ENDED,
    PROCESS_TIMED_OUT,
    PROCESS_STOPPED,
    PROCESS_INTERRUPTED
};

struct process_outcome {
    enum process_end end;
    int wait_status;
    char output[16384]; /* The end of what it printed. */
};

/* False only if the process could not be started. */
bool process_run(const struct process_request *request,
                 struct process_outcome *outcome, struct error *err);

/* How a process ended, and the last lines of its output, as one line. The
 * caller frees it. */
char *process_describe_end(int wait_status, const char *output);

#endif
