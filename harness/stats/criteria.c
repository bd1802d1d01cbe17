#include "harness/stats/criteria.h"

#include "harness/stats/analysis.h"

const char *const criterion_names[] = {"time", "rss", "pause", "collections",
                                       NULL};

const struct metric *criterion_metric(enum criterion criterion)
{
    static const char *const metrics[] = {"wall_ns", "peak_rss_bytes",
                                          "pause_p99_ns", "collections"};
    return metric_named(metrics[criterion]);
}

struct comparison *comparison_add(struct result *result,
                                  const struct bench_case *bench,
                                  const char *metric)
{
    struct comparison *row = APPEND_SHAPED(
        comparison_shape, result->comparisons, result->comparison_count);
    row->workload = text_copy(bench->workload);
    row->benchmark = analysis_benchmark_name(bench);
    row->metric = text_copy(metric);
    return row;
}

bool criteria_parse(const struct words *names, unsigned *bits,
                    struct error *err)
{
    *bits = 0;
    for (size_t i = 0; i < names->count; i++) {
        uint64_t index;
        if (!units_parse_choice(names->items[i], criterion_names, &index, err))
            return error_prefix(err, "--metric: ");
        *bits |= 1U << index;
    }
    return true;
}
