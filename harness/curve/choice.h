/* The collector and heap that a curve of a user's program advises. */
#ifndef GCBENCH_CURVE_CHOICE_H
#define GCBENCH_CURVE_CHOICE_H

#include "harness/curve/survey.h"

/* Takes the leanest point that came within 5% of the best. That may have been
 * luck, so it is measured again beside the program as it is today, and is
 * recommended only if it does better there. */
void choice_recommend(struct survey *survey);

#endif
