/* Summaries and ratios of plain numbers. NaN stands for "cannot be known". */
#ifndef GCBENCH_STATS_SUMMARY_H
#define GCBENCH_STATS_SUMMARY_H

#include "harness/base/common.h"

struct summary {
    size_t n;
    double mean, sd, median, min, max;
    double error; /* Half the width of Student's interval; needs two values. */
};

struct ratio {
    double value, low, high;
    size_t pairs;
};

struct sample {
    int64_t round;
    double value;
};

/* At most one value for each round, in rising order of rounds. */
struct samples {
    struct sample *items;
    size_t count;
};

void samples_add(struct samples *samples, int64_t round, double value);
void samples_release(struct samples *samples);

/* ln(top / bottom) for each round in which both have a value. The caller frees
 * the list. */
double *samples_paired_logs(struct samples top, struct samples bottom,
                            size_t *count);

/* The t for a two-sided interval. */
double summary_t(double confidence, double degrees);

/* The confidence that each of `count` intervals needs for all to hold
 * together (Bonferroni). */
double summary_corrected(double confidence, double count);

/* Skips values that are not finite. A confidence of 0 asks for no error, which
 * is slow to work out. */
struct summary summary_of(const double *values, size_t count,
                          double confidence);

static inline double summary_median(const double *values, size_t count)
{
    return summary_of(values, count, 0).median;
}

/* The geometric mean of ratios, given their logarithms. */
struct ratio ratio_of_logs(const double *logs, size_t count, double confidence);

/* From values of the same round, so that drift cancels. */
struct ratio ratio_paired(struct samples top, struct samples bottom,
                          double confidence);

/* Welch's interval on logarithms, for values from different runs. It does not
 * cover the machine's drift between them. */
struct ratio ratio_unpaired(struct samples top, struct samples bottom,
                            double confidence);

static inline struct ratio ratio_inverse(struct ratio ratio)
{
    return (struct ratio){1 / ratio.value, 1 / ratio.high, 1 / ratio.low,
                          ratio.pairs};
}

static inline bool ratio_differs(struct ratio ratio)
{
    return ratio.low > 1 || ratio.high < 1;
}

/* A straight line's slope by least squares; needs three points. */
struct slope {
    double value, error;
};

struct slope slope_fit(const double *x, const double *y, size_t count,
                       double confidence);

/* Stopping when an interval is tight favours lucky streaks. To make up for
 * that, such a run's intervals get only half their degrees of freedom, which
 * is the same as working them out at this higher confidence. */
double summary_stopped_confidence(double confidence, size_t rounds);

/* Whether a run may stop with that wider error within `precision` of its
 * score. The spread of the first half alone must predict it too. */
bool summary_is_precise(const double *values, size_t count, double confidence,
                        double precision);

#endif
