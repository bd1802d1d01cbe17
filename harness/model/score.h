/* A figure that the user's program or its load prints, as --score names it. */
#ifndef GCBENCH_MODEL_SCORE_H
#define GCBENCH_MODEL_SCORE_H

#include "harness/model/metric.h"

enum { MAX_SCORES = 8 };

/* Takes the score's name, and the two units. */
#define SCORE_UNITS_DIFFER                                                     \
    "its %s is followed by '%s', where an earlier one was by '%s', so they "   \
    "cannot be compared; have the program print one unit"

enum score_direction { SCORE_LOWER, SCORE_HIGHER };
extern const char *const score_direction_names[];

struct score {
    char *name, *pattern;
    enum score_direction better;
    char *unit, *tool;

    /* Not saved. The figure itself, and one that is lower when it is better. */
    struct metric value, cost;
    bool is_optional; /* A fork may lack it. */
};

extern const struct shape score_shape;

/* Fills in its metrics. */
void score_bind(struct score *score);

#endif
