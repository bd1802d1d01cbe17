/* Fits logarithms as the sum of an effect for each contender and one for each
 * block, by weighted least squares. A block is values that met the same
 * conditions, such as those of one round. Not every contender need be in every
 * block. */
#ifndef GCBENCH_STATS_EFFECTS_H
#define GCBENCH_STATS_EFFECTS_H

#include <gsl/gsl_matrix.h>

#include "harness/base/common.h"

struct effects {
    gsl_matrix *matrix;
    gsl_vector *values;
};

struct effects effects_new(size_t contenders);
void effects_release(struct effects *effects);

/* `variance` is of one value. */
void effects_add_block(struct effects *effects, const size_t *members,
                       const double *logs, size_t count, double variance);

/* Once, after the last block. */
void effects_solve(struct effects *effects);

/* The first's effect less the second's, and its variance. That is huge if no
 * blocks connect them. */
double effects_gap(const struct effects *effects, size_t first, size_t second);
double effects_gap_variance(const struct effects *effects, size_t first,
                            size_t second);

#endif
