/* Runs a server: started once, and given a load in each iteration. */
#ifndef GCBENCH_LAUNCHER_SERVER_H
#define GCBENCH_LAUNCHER_SERVER_H

#include "harness/launcher/guard.h"

/* Returns only if all went well. */
void server_measure(struct guard *guard);

#endif
