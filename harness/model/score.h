/* A figure that the user's program or its load prints, as --score names it. */
#ifndef GCBENCH_MODEL_SCORE_H
#define GCBENCH_MODEL_SCORE_H

#include "harness/model/metric.h"

enum { MAX_SCORES = 8 };

enum score_direction { SCORE_LOWER, SCORE_HIGHER };
extern const char *const score_direction_names[];

struct score {
    char *name, *pattern;
    enum score_direction better;
    char *unit;

    /* Not saved. The figure itself, and one that is lower when it is better. */
    struct metric value, cost;
};

extern const struct shape score_shape;

/* Fills in its metrics. */
void score_bind(struct score *score);

#endif
