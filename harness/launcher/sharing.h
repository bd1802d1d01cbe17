/* Watches a run for anything by which two copies of it could touch each other.
 * A seccomp filter passes each system call that might to a thread of the guard,
 * which judges it and lets it go ahead. No descendant can shed the filter. */
#ifndef GCBENCH_LAUNCHER_SHARING_H
#define GCBENCH_LAUNCHER_SHARING_H

#include "harness/launcher/job.h"

/* For the guard, before it starts anything. */
void sharing_watch(const struct job *job);

/* Tells the driver what is shared, or that nothing is. */
void sharing_report(void);

#endif
