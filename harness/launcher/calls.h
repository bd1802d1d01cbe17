/* Which system calls let two copies of a run touch each other. Reading files is
 * safe, and so is all that is the run's own. */
#ifndef GCBENCH_LAUNCHER_CALLS_H
#define GCBENCH_LAUNCHER_CALLS_H

#include "harness/launcher/job.h"

struct call {
    uint64_t id;
    pid_t thread; /* It waits in the call. */
    int number;   /* -1 for another architecture's. */
    uint64_t arguments[6];
};

/* What the call shares, and any remedy, in words to follow "the program"; NULL
 * only if it is known to share nothing. */
char *calls_judge(const struct call *call, const struct job *job);

/* Tells the driver how to watch the next run: whether this one opened a socket
 * that only a thorough watch allows, or was about to make a temporary file. */
void calls_report(void);

#endif
