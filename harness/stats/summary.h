/* Summaries and ratios. The fork is the unit: its iterations are not
 * independent, so only its mean enters. NaN stands for "cannot be known". */
#ifndef GCBENCH_STATS_SUMMARY_H
#define GCBENCH_STATS_SUMMARY_H

#include "harness/model/metric.h"
#include "harness/model/result.h"

struct summary {
    size_t n;
    double mean, sd, median, min, max;
    double error; /* Half the width of Student's interval; needs two values. */
};

struct ratio {
    double value, low, high;
    size_t pairs;
};

/* The t for a two-sided interval. */
double summary_t(double confidence, double degrees);

/* The confidence that each of `count` intervals needs for all to hold
 * together (Bonferroni). */
double summary_corrected(double confidence, double count);

/* Skips values that are not finite. */
struct summary summary_of(const double *values, size_t count,
                          double confidence);
struct summary summary_of_case(const struct bench_case *bench,
                               const struct metric *metric, double confidence);

/* A phase's mean times in one pass; NaN unless the case is ok and has it. */
struct phase_means {
    double wall_ns, cpu_ns;
};

struct phase_means summary_of_phase(const struct bench_case *bench,
                                    size_t index);

/* The geometric mean of ratios, given their logarithms. */
struct ratio ratio_of_logs(const double *logs, size_t count, double confidence);

/* From forks of the same round, so that drift cancels. */
struct ratio ratio_paired(const struct bench_case *top,
                          const struct bench_case *bottom,
                          const struct metric *metric, double confidence);

/* Welch's interval on logarithms, for cases from different runs. It does not
 * cover the machine's drift between them. */
struct ratio ratio_unpaired(const struct bench_case *top,
                            const struct bench_case *bottom,
                            const struct metric *metric, double confidence);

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

/* The value of each fork, in order; the caller frees it. */
double *case_values(const struct bench_case *bench,
                    const struct metric *metric);

#endif
