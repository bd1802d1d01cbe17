#include "harness/stats/criteria.h"

const char *const criterion_names[] = {"time", "rss", "pause", "collections",
                                       NULL};

const struct metric *criterion_metric(enum criterion criterion)
{
    static const char *const metrics[] = {"wall_ns", "peak_rss_bytes",
                                          "pause_p99_ns", "collections"};
    return metric_named(metrics[criterion]);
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
