/* Which system calls let two copies of a run touch each other. Reading files is
 * safe, and so is all that is the run's own. */
#ifndef GCBENCH_LAUNCHER_CALLS_H
#define GCBENCH_LAUNCHER_CALLS_H

#include "harness/launcher/job.h"

/* Calls from this number on are newer than this table, and so in doubt. */
enum { CALLS_FIRST_UNKNOWN = 463, CALLS_MOST = 100 };

struct call {
    pid_t thread; /* It waits in the call. */
    int number;   /* -1 for another architecture's. */
    uint64_t arguments[6];
};

/* The number of each call that must be judged; -1 after the last. */
int calls_watched(size_t index);

/* What the call shares, and any remedy, in words to follow "the program"; NULL
 * if nothing. */
char *calls_judge(const struct call *call, const struct job *job);

/* The same for what could not be judged until the run had ended. */
char *calls_conclude(void);

#endif
