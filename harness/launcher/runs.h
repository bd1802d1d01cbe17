/* Runs a program that does its work and ends: once for each iteration. */
#ifndef GCBENCH_LAUNCHER_RUNS_H
#define GCBENCH_LAUNCHER_RUNS_H

#include "harness/launcher/guard.h"

/* Returns the last run's wait status. */
int runs_measure(struct guard *guard);

#endif
