#include "harness/stats/ranking.h"

#include <math.h>

/* By the mean of logarithms, as ratios are, so that none falls below 1. */
static double log_mean(const struct bench_case *bench,
                       const struct metric *metric)
{
    double sum = 0, count = 0;
    for (size_t i = 0; i < bench->fork_count; i++) {
        if (bench->forks[i].status == STATUS_OK) {
            sum += log(metric_value(metric, &bench->forks[i]));
            count++;
        }
    }
    return sum / count;
}

struct ranking ranking_of(const struct bench_case *const *cases, size_t count,
                          const struct metric *metric, double confidence)
{
    struct ranking ranking = {memory_new(count, sizeof *ranking.standings)};
    const struct bench_case *best = NULL;
    double least = INFINITY;
    for (size_t i = 0; i < count; i++) {
        if (!case_is_ranked(cases[i]))
            continue;
        ranking.ranked_count++;
        double mean = log_mean(cases[i], metric);
        if (!best || mean < least) {
            least = mean;
            best = cases[i];
        }
    }
    /* The best is picked after the fact, so any pair might have been shown. */
    double ranked = (double)ranking.ranked_count;
    confidence = summary_corrected(confidence, ranked * (ranked - 1) / 2);
    for (size_t i = 0; i < count; i++) {
        struct standing *standing = &ranking.standings[i];
        bool compared = best && count > 1 && cases[i]->status == STATUS_OK;
        standing->relative =
            compared ? ratio_paired(cases[i], best, metric, confidence)
                     : (struct ratio){NAN, NAN, NAN, 0};
        standing->best = cases[i] == best;
        standing->tied =
            case_is_ranked(cases[i]) && !(standing->relative.low > 1);
        ranking.tied_count += standing->tied;
    }
    return ranking;
}
