#include "harness/stats/summary.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_fit.h>
#include <gsl/gsl_sort_double.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <stdlib.h>

#include "harness/base/memory.h"

enum { MIN_PRECISE_ROUNDS = 8 };

double summary_t(double confidence, double degrees)
{
    return degrees >= 1 ? gsl_cdf_tdist_Qinv((1 - confidence) / 2, degrees)
                        : NAN;
}

double summary_corrected(double confidence, double count)
{
    return 1 - (1 - confidence) / fmax(count, 1);
}

struct summary summary_of(const double *values, size_t count, double confidence)
{
    struct summary summary = {0, NAN, NAN, NAN, NAN, NAN, NAN};
    double *sorted = memory_new(count, sizeof *sorted);
    for (size_t i = 0; i < count; i++)
        if (isfinite(values[i]))
            sorted[summary.n++] = values[i];
    size_t n = summary.n;
    if (n > 0) {
        gsl_sort(sorted, 1, n);
        summary.mean = gsl_stats_mean(sorted, 1, n);
        summary.median = gsl_stats_median_from_sorted_data(sorted, 1, n);
        summary.min = sorted[0];
        summary.max = sorted[n - 1];
    }
    if (n > 1)
        summary.sd = gsl_stats_sd_m(sorted, 1, n, summary.mean);
    if (n > 1 && confidence > 0)
        summary.error =
            summary_t(confidence, (double)n - 1) * summary.sd / sqrt((double)n);
    free(sorted);
    return summary;
}

static struct ratio ratio_around(double log_mean, double log_error,
                                 size_t pairs)
{
    return (struct ratio){exp(log_mean), exp(log_mean - log_error),
                          exp(log_mean + log_error), pairs};
}

struct ratio ratio_of_logs(const double *logs, size_t count, double confidence)
{
    struct summary summary = summary_of(logs, count, confidence);
    return ratio_around(summary.mean, summary.error, summary.n);
}

void samples_add(struct samples *samples, int64_t round, double value)
{
    *APPEND(samples->items, samples->count) = (struct sample){round, value};
}

void samples_release(struct samples *samples)
{
    free(samples->items);
    *samples = (struct samples){0};
}

double *samples_paired_logs(struct samples top, struct samples bottom,
                            size_t *count)
{
    double *logs = memory_new(top.count, sizeof *logs);
    size_t below = 0;
    *count = 0;
    for (size_t i = 0; i < top.count; i++) {
        int64_t round = top.items[i].round;
        while (below < bottom.count && bottom.items[below].round < round)
            below++;
        if (below == bottom.count || bottom.items[below].round != round)
            continue;
        double log_ratio = log(top.items[i].value / bottom.items[below].value);
        if (isfinite(log_ratio))
            logs[(*count)++] = log_ratio;
    }
    return logs;
}

struct ratio ratio_paired(struct samples top, struct samples bottom,
                          double confidence)
{
    size_t count;
    double *logs = samples_paired_logs(top, bottom, &count);
    struct ratio ratio = ratio_of_logs(logs, count, confidence);
    free(logs);
    return ratio;
}

static struct summary summary_of_logs(struct samples samples, double confidence)
{
    double *logs = memory_new(samples.count, sizeof *logs);
    for (size_t i = 0; i < samples.count; i++)
        logs[i] = log(samples.items[i].value);
    struct summary summary = summary_of(logs, samples.count, confidence);
    free(logs);
    return summary;
}

struct ratio ratio_unpaired(struct samples top, struct samples bottom,
                            double confidence)
{
    struct summary a = summary_of_logs(top, confidence);
    struct summary b = summary_of_logs(bottom, confidence);
    double a_variance = a.sd * a.sd / (double)a.n;
    double b_variance = b.sd * b.sd / (double)b.n;
    double variance = a_variance + b_variance;
    if (variance == 0)
        return ratio_around(a.mean - b.mean, 0, 0);
    double degrees = variance * variance /
                     (a_variance * a_variance / ((double)a.n - 1) +
                      b_variance * b_variance / ((double)b.n - 1));
    double error = summary_t(confidence, fmax(degrees, 1)) * sqrt(variance);
    return ratio_around(a.mean - b.mean, error, 0);
}

struct slope slope_fit(const double *x, const double *y, size_t count,
                       double confidence)
{
    if (count < 3)
        return (struct slope){NAN, NAN};
    double intercept, slope, unused[3], variance;
    gsl_fit_linear(x, 1, y, 1, count, &intercept, &slope, &unused[0],
                   &unused[1], &variance, &unused[2]);
    return (struct slope){slope, summary_t(confidence, (double)count - 2) *
                                     sqrt(variance)};
}

double summary_stopped_confidence(double confidence, size_t rounds)
{
    if (rounds < MIN_PRECISE_ROUNDS)
        return confidence;
    double t = summary_t(confidence, floor((double)rounds / 2) - 1);
    return 1 - 2 * gsl_cdf_tdist_Q(t, (double)rounds - 1);
}

bool summary_is_precise(const double *values, size_t count, double confidence,
                        double precision)
{
    if (count < MIN_PRECISE_ROUNDS)
        return false;
    struct summary all = summary_of(values, count, confidence);
    struct summary early = summary_of(values, count / 2, confidence);
    double error = summary_t(confidence, (double)early.n - 1) *
                   fmax(all.sd, early.sd) / sqrt((double)all.n);
    return error <= precision * all.mean;
}
