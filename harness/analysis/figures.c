#include "harness/analysis/figures.h"

#include <math.h>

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

struct samples case_samples(const struct bench_case *bench,
                            const struct metric *metric)
{
    struct samples samples = {0};
    for (size_t i = 0; i < bench->fork_count; i++) {
        const struct fork *fork = &bench->forks[i];
        if (fork->status == STATUS_OK)
            samples_add(&samples, fork->round, metric_value(metric, fork));
    }
    return samples;
}

struct logs logs_of_cases(const struct bench_case *top,
                          const struct bench_case *bottom,
                          const struct metric *metric)
{
    struct samples above = case_samples(top, metric),
                   below = case_samples(bottom, metric);
    struct logs logs;
    logs.items = samples_paired_logs(above, below, &logs.count);
    samples_release(&above);
    samples_release(&below);
    return logs;
}

struct ratio ratio_of_cases(const struct bench_case *top,
                            const struct bench_case *bottom,
                            const struct metric *metric, double confidence)
{
    struct logs logs = logs_of_cases(top, bottom, metric);
    struct ratio ratio = ratio_of_logs(logs.items, logs.count, confidence);
    free(logs.items);
    return ratio;
}

double case_geometric_mean(const struct bench_case *bench,
                           const struct metric *metric)
{
    double log_sum = 0;
    for (size_t i = 0; i < bench->fork_count; i++)
        log_sum += log(metric_value(metric, &bench->forks[i]));
    return exp(log_sum / (double)bench->fork_count);
}
