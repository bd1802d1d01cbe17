/*
 * Finds the fastest of the candidates that fit. One fork each cannot rank them,
 * so it only chooses who takes part. Those that can be interleaved then meet in
 * duels, and their best races the others on whole forks.
 */
#ifndef GCBENCH_TUNE_CONTEST_H
#define GCBENCH_TUNE_CONTEST_H

#include "harness/tune/tuner.h"

/* Either may be NULL. */
struct podium {
    struct candidate *winner, *runner_up;
};

struct podium tune_contest(struct tuner *tuner);

#endif
