/*
 * Ends the descendants of this process, which is a subreaper, and nothing else.
 */
#ifndef GCBENCH_LAUNCHER_REAPER_H
#define GCBENCH_LAUNCHER_REAPER_H

#include <sys/types.h>

#include "harness/base/common.h"

void reaper_signal_below(pid_t root, int number);

/* Kills them, and waits until none is left. */
void reaper_end_all(void);

/* For a child that is about to exec: undoes the launcher's blocking of signals.
 */
void reaper_unblock_signals(void);

#endif
