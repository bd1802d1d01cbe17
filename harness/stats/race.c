#include "harness/stats/race.h"

#include <math.h>
#include <stdlib.h>

#include "harness/base/memory.h"

/* tests/unit/race.c checks the error rates that this gives. */
#define LOOKS_PER_ROUND 1.5

struct gap race_gap(const double *logs, size_t count, struct spread borrowed)
{
    double sum = 0, squares = borrowed.squares, n = 0;
    for (size_t i = 0; i < count; i++) {
        sum += isfinite(logs[i]) ? logs[i] : 0;
        n += isfinite(logs[i]) ? 1 : 0;
    }
    for (size_t i = 0; i < count; i++)
        squares += isfinite(logs[i]) ? pow(logs[i] - sum / n, 2) : 0;
    double degrees = n > 1 ? n - 1 + borrowed.degrees : 0;
    return (struct gap){sum / n, squares / degrees / n, degrees, 0, (size_t)n};
}

struct gap race_mean_gap(const struct gap *gaps, size_t count)
{
    struct gap sum = {0};
    double n = (double)count, uncertainty = 0;
    for (const struct gap *gap = gaps; gap < gaps + count; gap++) {
        sum.mean += gap->mean;
        sum.variance += gap->variance;
        sum.bias += gap->bias;
        sum.rounds += gap->rounds;
        uncertainty += gap->variance * gap->variance / gap->degrees;
    }
    return (struct gap){sum.mean / n, sum.variance / (n * n),
                        uncertainty == 0
                            ? gaps->degrees
                            : sum.variance * sum.variance / uncertainty,
                        sum.bias / n, sum.rounds / GREATER(count, 1)};
}

struct ratio race_interval(struct gap gap, double confidence)
{
    double t = summary_t(
        summary_corrected(confidence, LOOKS_PER_ROUND * (double)gap.rounds),
        gap.degrees);
    double error = t * sqrt(gap.variance) + fabs(gap.bias);
    return (struct ratio){exp(gap.mean), exp(gap.mean - error),
                          exp(gap.mean + error), gap.rounds};
}

void race_limit_outliers(double *logs, size_t count)
{
    /* Three deviations, by the median distance; and never very close, since a
     * few values may agree by chance. */
    static const double distances_allowed = 4.5, least_limit = 0.05;
    double median = summary_median(logs, count);
    double *distances = memory_new(count, sizeof *distances);
    for (size_t i = 0; i < count; i++)
        distances[i] = fabs(logs[i] - median);
    double limit =
        fmax(distances_allowed * summary_median(distances, count), least_limit);
    free(distances);
    for (size_t i = 0; i < count; i++)
        logs[i] = fmin(fmax(logs[i], median - limit), median + limit);
}
