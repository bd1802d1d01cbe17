#include "harness/model/pauses.h"

#include <stdlib.h>

static int by_start(const void *left, const void *right)
{
    return ORDER(((const struct pause *)left)->measured_at_ns,
                 ((const struct pause *)right)->measured_at_ns);
}

size_t pauses_merge(struct pause *pauses, size_t count)
{
    if (count == 0)
        return 0;
    qsort(pauses, count, sizeof *pauses, by_start);
    struct pause *last = pauses;
    for (const struct pause *at = pauses + 1; at < pauses + count; at++) {
        int64_t offset_ns = at->measured_at_ns - last->measured_at_ns;
        if (offset_ns < last->duration_ns)
            last->duration_ns =
                GREATER(last->duration_ns, offset_ns + at->duration_ns);
        else
            *++last = *at;
    }
    return (size_t)(last - pauses) + 1;
}

int64_t pauses_worst_window_ns(const struct pause *pauses, size_t count,
                               int64_t window_ns, int64_t span_ns)
{
    if (span_ns < window_ns)
        return UNKNOWN;
    /* Some worst window starts where a pause does. One that runs past the end
     * of the run holds no more than the last window that fits. */
    int64_t worst_ns = 0, sum_ns = 0;
    size_t end = 0;
    for (size_t first = 0; first < count; first++) {
        int64_t limit_ns = pauses[first].measured_at_ns + window_ns;
        while (end < count && pauses[end].measured_at_ns < limit_ns)
            sum_ns += pauses[end++].duration_ns;
        const struct pause *last = &pauses[end - 1];
        int64_t beyond_ns = last->measured_at_ns + last->duration_ns - limit_ns;
        worst_ns = GREATER(worst_ns, sum_ns - GREATER(beyond_ns, 0));
        sum_ns -= pauses[first].duration_ns;
    }
    return worst_ns;
}
