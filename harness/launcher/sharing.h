/* Watches a run in turns, so that it changes nothing outside its own places. A
 * thread of the guard judges each call that the filter holds up. The first that
 * would touch something shared never goes on, and the guard gets SIGTERM. */
#ifndef GCBENCH_LAUNCHER_SHARING_H
#define GCBENCH_LAUNCHER_SHARING_H

#include "harness/launcher/job.h"

/* For the guard, before it starts anything. False if the run must not start. */
bool sharing_watch(const struct job *job);

/* Tells the driver what was found, if anything was. */
void sharing_report(void);

#endif
