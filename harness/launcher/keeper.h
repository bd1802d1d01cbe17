/*
 * One run of the user's program, under a process of its own that inherits every
 * orphan. So the run's figures are those of its whole tree, and of nothing
 * else.
 */
#ifndef GCBENCH_LAUNCHER_KEEPER_H
#define GCBENCH_LAUNCHER_KEEPER_H

#include <sys/resource.h>

#include "harness/launcher/job.h"

struct keeper {
    pid_t pid;
    int ending_fd;
};

struct ending {
    int status; /* As from wait. */
    int64_t start_ns, wall_ns, cpu_ns;
    int64_t waiting_ns;  /* UNKNOWN unless one thread did all the work. */
    bool left_idlers;    /* Processes that were killed at its end. */
    struct rusage usage; /* Its peak is that of the largest process. */
};

/* The program's output goes to `output_fd`, unless that is -1. A run ends once
 * the program has, and what it left is gone or idle; that is then killed. But
 * if it `may_detach`, as a daemon does, and exits with 0, the run lasts until
 * all of it has gone. */
struct keeper keeper_start(const struct job *job, int output_fd,
                           bool may_detach);

/* Once the keeper's process has ended. */
struct ending keeper_ending(struct keeper keeper);

#endif
