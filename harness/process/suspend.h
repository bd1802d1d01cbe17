/*
 * Ctrl-Z. Measured processes are in groups of their own, which the terminal
 * does not signal, so the driver passes it on.
 */
#ifndef GCBENCH_PROCESS_SUSPEND_H
#define GCBENCH_PROCESS_SUSPEND_H

#include <signal.h>
#include <sys/types.h>

#include "harness/process/request.h"

/* A process group, and what it is sent when the driver is suspended and
 * resumed; 0 for nothing. */
struct suspend_group {
    pid_t leader;
    int on_suspend, on_resume;
    bool has_guard;
};

void suspend_catch(void);

/* Whether every descendant of the driver is a measured process, or an orphan of
 * one. */
bool suspend_adopts_orphans(void);

/* Also reaches descendants that have left the group. It allocates, which is
 * safe in the handler, since with a group set, signals get in only while the
 * driver sleeps. */
void suspend_signal_group(struct suspend_group group, int number);

/* Adds the signals that suspend the driver. */
void suspend_add_signals(sigset_t *signals);

/* Those signals must be blocked meanwhile. A leader of 0 empties the slot. */
void suspend_set_group(size_t slot, struct suspend_group group);

/* SIGSTOP cannot be caught. A loop that should never sleep long reports how
 * long it did, and so reveals one. */
void suspend_note_sleep(int64_t slept_ns);

/* How often the driver has been suspended. */
int suspend_count(void);

/* A monotonic clock that stands still meanwhile. */
int64_t suspend_clock_ns(void);

#endif
