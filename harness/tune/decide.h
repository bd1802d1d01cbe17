/* Races the candidates that fit, and measures the winner again on fresh forks,
 * so that the luck that made it win is not reported as its gain. */
#ifndef GCBENCH_TUNE_DECIDE_H
#define GCBENCH_TUNE_DECIDE_H

#include "harness/tune/tuner.h"

void tune_decide(struct tuner *tuner);

#endif
