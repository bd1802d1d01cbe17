#include "harness/stats/effects.h"

#include <gsl/gsl_linalg.h>

#include "harness/base/memory.h"

struct effects effects_new(size_t contenders)
{
    return (struct effects){
        memory_checked(gsl_matrix_calloc(contenders, contenders)),
        memory_checked(gsl_vector_calloc(contenders))};
}

void effects_release(struct effects *effects)
{
    gsl_matrix_free(effects->matrix);
    gsl_vector_free(effects->values);
}

/* A block's own effect drops out when each value is taken from its mean. */
void effects_add_block(struct effects *effects, const size_t *members,
                       const double *logs, size_t count, double variance)
{
    double weight = 1 / (variance * (double)count);
    for (size_t i = 0; i < count; i++) {
        for (size_t j = 0; j < count; j++) {
            *gsl_matrix_ptr(effects->matrix, members[i], members[i]) += weight;
            *gsl_matrix_ptr(effects->matrix, members[i], members[j]) -= weight;
            *gsl_vector_ptr(effects->values, members[i]) +=
                weight * (logs[i] - logs[j]);
        }
    }
}

void effects_solve(struct effects *effects)
{
    /* Only gaps are known, so the slightest pull towards 0 fixes the level. */
    gsl_matrix_add_diagonal(effects->matrix,
                            1e-10 * (1 + gsl_matrix_max(effects->matrix)));
    gsl_linalg_cholesky_decomp1(effects->matrix);
    gsl_linalg_cholesky_svx(effects->matrix, effects->values);
    gsl_linalg_cholesky_invert(effects->matrix);
}

double effects_gap(const struct effects *effects, size_t first, size_t second)
{
    return gsl_vector_get(effects->values, first) -
           gsl_vector_get(effects->values, second);
}

double effects_gap_variance(const struct effects *effects, size_t first,
                            size_t second)
{
    const gsl_matrix *inverse = effects->matrix;
    return gsl_matrix_get(inverse, first, first) +
           gsl_matrix_get(inverse, second, second) -
           2 * gsl_matrix_get(inverse, first, second);
}
