/* Hertz and Berger's comparison: the plain collector at multiples of the live
 * data, in rounds with the best malloc. It gets the time that the
 * recommendation has left over. */
#ifndef GCBENCH_TUNE_YARDSTICK_H
#define GCBENCH_TUNE_YARDSTICK_H

#include "harness/tune/tuner.h"

void tune_compare_with_malloc(struct tuner *tuner);

#endif
