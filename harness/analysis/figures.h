/* The numbers of a case, in the forms that statistics take. A fork gives one
 * value, its mean, since its iterations are not independent. */
#ifndef GCBENCH_ANALYSIS_FIGURES_H
#define GCBENCH_ANALYSIS_FIGURES_H

#include "harness/model/metric.h"
#include "harness/model/result.h"
#include "harness/stats/summary.h"

/* The value of each fork, in order; the caller frees it. */
double *case_values(const struct bench_case *bench,
                    const struct metric *metric);

/* The same with their rounds; the caller releases them. */
struct samples case_samples(const struct bench_case *bench,
                            const struct metric *metric);

struct summary summary_of_case(const struct bench_case *bench,
                               const struct metric *metric, double confidence);

struct logs {
    double *items; /* The caller frees them. */
    size_t count;
};

/* ln(top / bottom), in each round that both ran. */
struct logs logs_of_cases(const struct bench_case *top,
                          const struct bench_case *bottom,
                          const struct metric *metric);

/* ratio_paired, of two cases that ran in the same rounds. */
struct ratio ratio_of_cases(const struct bench_case *top,
                            const struct bench_case *bottom,
                            const struct metric *metric, double confidence);

/* A phase's mean times in one pass; NaN unless the case is ok and has it. */
struct phase_means {
    double wall_ns, cpu_ns;
};

struct phase_means summary_of_phase(const struct bench_case *bench,
                                    size_t index);

/* Over its forks, all of which are ok. */
double case_geometric_mean(const struct bench_case *bench,
                           const struct metric *metric);

static inline bool case_is_ranked(const struct bench_case *bench)
{
    return bench->status == STATUS_OK && !case_is_reference(bench) &&
           case_first_fork(bench);
}

#endif
