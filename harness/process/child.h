/* One started process: its group, its lifeline and its pipes. */
#ifndef GCBENCH_PROCESS_CHILD_H
#define GCBENCH_PROCESS_CHILD_H

#include <poll.h>

#include "harness/base/error.h"
#include "harness/base/record.h"
#include "harness/process/request.h"

enum { CHILD_PIPES = 4, CHILD_POLLED_PIPES = 2 };

struct child {
    const struct process_request *request;
    struct process_outcome *outcome;
    pid_t pid;
    int pipes[CHILD_PIPES][2];
    char records[4 * RECORD_MAX_BYTES];
    size_t record_bytes, output_bytes;
    int64_t oom_kills_before;
};

/* After success, the caller must call child_end. */
bool child_start(struct child *child, const struct process_request *request,
                 struct process_outcome *outcome, struct error *err);

/* Fills CHILD_POLLED_PIPES entries for poll, and reads those that it marked. */
void child_prepare_poll(const struct child *child, struct pollfd *fds);
void child_read(struct child *child, const struct pollfd *fds);

/* Leaves it a zombie, so that its number still names its group. */
bool child_has_ended(const struct child *child);

/* Kills its whole group, reads what is left, and notes its wait status. */
void child_end(struct child *child);

#endif
