#include "harness/analysis/findings/tradeoff.h"

#include <math.h>

static int compare_memory(const void *left, const void *right)
{
    double a = ((const struct tradeoff *)left)->peak_rss_bytes,
           b = ((const struct tradeoff *)right)->peak_rss_bytes;
    return (a > b) - (a < b);
}

struct tradeoff *tradeoffs_of(const struct benchmark_view *benchmark,
                              const struct metric *metric, size_t *count)
{
    struct tradeoff *points = memory_new(benchmark->case_count, sizeof *points);
    *count = 0;
    for (size_t i = 0; i < benchmark->case_count; i++) {
        const struct case_view *view = benchmark->cases[i];
        struct tradeoff point = {
            view, summary_of_case(view->data, metric, 0.95).mean,
            summary_of_case(view->data, metric_named("peak_rss_bytes"), 0.95)
                .max};
        if (case_is_ranked(view->data) &&
            isfinite(point.figure + point.peak_rss_bytes))
            points[(*count)++] = point;
    }
    qsort(points, *count, sizeof *points, compare_memory);
    double least_cost = INFINITY;
    for (size_t i = 0; i < *count; i++) {
        double cost =
            metric->higher_is_better ? -points[i].figure : points[i].figure;
        points[i].efficient = cost < least_cost;
        least_cost = fmin(least_cost, cost);
    }
    return points;
}
