/* The seccomp filter of a watched run. It passes only the calls that are known
 * to change nothing outside their process, or only what was judged when it was
 * opened. Every other call waits for a listener. */
#ifndef GCBENCH_LAUNCHER_FILTER_H
#define GCBENCH_LAUNCHER_FILTER_H

#include "harness/launcher/calls.h"

/* For this thread and all that it starts, none of which can shed it. Returns
 * the listener, or -1 if this kernel, container or build has none. */
int filter_install(enum watch_level level);

/* Waits for a call. False if its thread has gone on meanwhile. */
bool filter_receive(int listener, struct call *call);
void filter_let_go(int listener, const struct call *call);

#endif
