#include "harness/stats/summary.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_fit.h>
#include <gsl/gsl_sort_double.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>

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
    if (n > 1) {
        summary.sd = gsl_stats_sd_m(sorted, 1, n, summary.mean);
        summary.error =
            summary_t(confidence, (double)n - 1) * summary.sd / sqrt((double)n);
    }
    free(sorted);
    return summary;
}

double *case_values(const struct bench_case *bench, const struct metric *metric)
{
    double *values = memory_new(bench->fork_count, sizeof *values);
    for (size_t i = 0; i < bench->fork_count; i++)
        values[i] = metric_value(metric, &bench->forks[i]);
    return values;
}

struct summary summary_of_case(const struct bench_case *bench,
                               const struct metric *metric, double confidence)
{
    double *values = case_values(bench, metric);
    struct summary summary = summary_of(values, bench->fork_count, confidence);
    free(values);
    return summary;
}

struct phase_means summary_of_phase(const struct bench_case *bench,
                                    size_t index)
{
    double wall_ns = 0, cpu_ns = 0, count = 0;
    for (size_t i = 0; bench->status == STATUS_OK && i < bench->fork_count;
         i++) {
        const struct fork *fork = &bench->forks[i];
        for (size_t j = 0;
             fork->status == STATUS_OK && j < fork->iteration_count; j++) {
            const struct iteration *iteration = &fork->iterations[j];
            if (iteration->warmup || index >= iteration->phase_count)
                continue;
            const struct phase_sample *phase = &iteration->phases[index];
            wall_ns += (double)phase->wall_ns / iteration_passes(iteration);
            cpu_ns += phase->cpu_ns == UNKNOWN
                          ? NAN
                          : (double)phase->cpu_ns / iteration_passes(iteration);
            count++;
        }
    }
    return count > 0 ? (struct phase_means){wall_ns / count, cpu_ns / count}
                     : (struct phase_means){NAN, NAN};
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

struct ratio ratio_paired(const struct bench_case *top,
                          const struct bench_case *bottom,
                          const struct metric *metric, double confidence)
{
    double *logs = memory_new(top->fork_count, sizeof *logs);
    size_t count = 0, j = 0;
    for (size_t i = 0; i < top->fork_count; i++) {
        const struct fork *fork = &top->forks[i];
        while (j < bottom->fork_count && bottom->forks[j].round < fork->round)
            j++;
        if (j < bottom->fork_count && bottom->forks[j].round == fork->round)
            logs[count++] = log(metric_value(metric, fork) /
                                metric_value(metric, &bottom->forks[j]));
    }
    struct ratio ratio = ratio_of_logs(logs, count, confidence);
    free(logs);
    return ratio;
}

static struct summary summary_of_logs(const struct bench_case *bench,
                                      const struct metric *metric,
                                      double confidence)
{
    double *values = case_values(bench, metric);
    for (size_t i = 0; i < bench->fork_count; i++)
        values[i] = log(values[i]);
    struct summary summary = summary_of(values, bench->fork_count, confidence);
    free(values);
    return summary;
}

struct ratio ratio_unpaired(const struct bench_case *top,
                            const struct bench_case *bottom,
                            const struct metric *metric, double confidence)
{
    struct summary a = summary_of_logs(top, metric, confidence),
                   b = summary_of_logs(bottom, metric, confidence);
    double a_variance = a.sd * a.sd / (double)a.n,
           b_variance = b.sd * b.sd / (double)b.n;
    double variance = a_variance + b_variance;
    double degrees = variance * variance /
                     (a_variance * a_variance / ((double)a.n - 1) +
                      b_variance * b_variance / ((double)b.n - 1));
    double error = variance == 0 ? 0
                                 : summary_t(confidence, fmax(degrees, 1)) *
                                       sqrt(variance);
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
