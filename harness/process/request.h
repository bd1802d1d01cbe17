/* What a process is started with, and how it ended. */
#ifndef GCBENCH_PROCESS_REQUEST_H
#define GCBENCH_PROCESS_REQUEST_H

#include <sched.h>
#include <sys/types.h>

#include "harness/base/common.h"

/* More would each wait so long that no two met the same noise. */
enum { MOST_IN_TURNS = 8 };

struct process_request {
    char **argv, **env;
    const cpu_set_t *cpus; /* NULL: the driver's own. */
    int64_t timeout_ns;    /* Not counting time for which it was stopped. */
    int64_t turn_ns;       /* The length of its turns, if it takes turns. */
    int64_t expected_ns;   /* Of all its turns together. */
    bool disposable;       /* Ctrl-Z may kill it, instead of stopping it. */
    bool has_guard; /* A process outside its group cleans up after it, and then
                       closes the pipe of records. */
    const char *input;    /* A file for standard input; NULL for none. */
    bool detects_reading; /* With none, it gets a newline, to learn if it reads.
                           */
    int data_fd;          /* Passed on as RECORD_TRACE_FD, if above 0. */
    bool drop_stdout;     /* Keep only standard error for the message. */
    bool show_output;     /* Both streams go to the driver's stderr too. */

    void *context;
    void (*on_record)(void *context, char *line);

    /* Optional: sees what it prints, in pieces of any length. */
    void (*on_output)(void *context, const char *text);

    /* Optional: is told of each turn when it ends, by the monotonic clock. */
    void (*on_turn)(void *context, int64_t start_ns, int64_t end_ns);

    /* Optional; called every 10 ms. Returning false stops the process. */
    bool (*on_tick)(void *context, pid_t pid, int64_t now_ns);
};

enum process_end {
    PROCESS_ENDED,
    PROCESS_TIMED_OUT,
    PROCESS_STOPPED,
    PROCESS_INTERRUPTED,
    PROCESS_ABANDONED /* A process that it took turns with failed. */
};

struct process_outcome {
    enum process_end end;
    int wait_status;
    bool suspended; /* The driver was, as by Ctrl-Z, while it ran. */
    bool read_stdin;
    bool met_oom_killer; /* The kernel killed some process while it ran. */
    char output[16384];  /* The end of what it printed. */
};

#endif
