#include "harness/analysis/findings/growth.h"

/* UNKNOWN if that reading lacks it. */
static int64_t bytes_in(const struct vitals *at, enum growth_series series,
                        bool needs_parts)
{
    const struct memory_parts *parts = at->parts;
    if (series == SERIES_OF_HELD)
        return at->live_bytes;
    if (!parts)
        return series == SERIES_OF_RSS && !needs_parts ? at->rss_bytes
                                                       : UNKNOWN;
    int64_t lazy_idle_bytes = LESSER(parts->lazy_free_bytes, parts->idle_bytes);
    const int64_t bytes[GROWTH_SERIES] = {
        [SERIES_OF_RSS] =
            parts->rss_bytes - parts->files_bytes - parts->lazy_free_bytes,
        [SERIES_OF_BLOCKS] = parts->live_bytes + parts->rounding_bytes,
        [SERIES_OF_SLACK] =
            parts->holes_bytes + parts->idle_bytes - lazy_idle_bytes,
        [SERIES_OF_HOLES] = parts->holes_bytes,
        [SERIES_OF_OWN_MAPS] =
            parts->own_maps_bytes - (parts->lazy_free_bytes - lazy_idle_bytes),
        [SERIES_OF_STACKS] = parts->stacks_bytes,
        [SERIES_OF_MAPPED] = at->mapped_bytes,
        [SERIES_OF_DATA] = parts->data_bytes,
        [SERIES_OF_UNSEEN] = parts->unseen_bytes + parts->tables_bytes};
    return GREATER(bytes[series], 0);
}

static struct trend_floor floor_of(enum growth_series series)
{
    if (series == SERIES_OF_HELD)
        return TREND_LIVE_FLOOR;
    /* What the allocator holds wanders, and what the program holds does not. */
    struct trend_floor floor = TREND_RSS_FLOOR;
    if (series != SERIES_OF_RSS && series != SERIES_OF_SLACK)
        floor.share = 0;
    return floor;
}

static struct trend trend_of_series(const struct fork *fork,
                                    enum growth_series series,
                                    double confidence)
{
    double *seconds = memory_new(3 * fork->vitals_count, sizeof *seconds),
           *bytes = seconds + fork->vitals_count,
           *passes = bytes + fork->vitals_count;
    bool needs_parts = growth_parts_at_end(fork) != NULL;
    size_t count = 0;
    for (size_t i = 0; i < fork->vitals_count; i++) {
        const struct vitals *at = &fork->vitals[i];
        seconds[count] = (double)at->at_ns / (double)SECOND_NS;
        passes[count] =
            at->passes == UNKNOWN ? seconds[count] : (double)at->passes;
        bytes[count] = (double)bytes_in(at, series, needs_parts);
        count += bytes[count] >= 0;
    }
    struct trend trend =
        trend_of(seconds, bytes, count, floor_of(series), confidence);
    /* Judged against work done: a collector slows as its heap fills, and by the
     * clock the leak would seem to be levelling off. */
    enum trend_kind by_work =
        trend_of(passes, bytes, count, floor_of(series), confidence).kind;
    if (by_work != TREND_FLAT ||
        trend.bytes_per_second.value <= trend.bytes_per_second.error)
        trend.kind = by_work;
    free(seconds);
    return trend;
}

struct growth_trends growth_trends_of(const struct fork *fork,
                                      double confidence)
{
    struct growth_trends trends;
    for (enum growth_series series = 0; series < GROWTH_SERIES; series++)
        trends.of[series] = trend_of_series(fork, series, confidence);
    return trends;
}

enum { NEARBY_READINGS = 3 };

static const struct memory_parts *median_from(const struct fork *fork,
                                              size_t first)
{
    const struct memory_parts *sorted[NEARBY_READINGS];
    size_t count = 0;
    for (size_t i = first;
         i < fork->vitals_count && i < first + NEARBY_READINGS; i++) {
        const struct memory_parts *parts = fork->vitals[i].parts;
        if (!parts)
            continue;
        size_t at = count++;
        for (; at > 0 && sorted[at - 1]->rss_bytes > parts->rss_bytes; at--)
            sorted[at] = sorted[at - 1];
        sorted[at] = parts;
    }
    return count > 0 ? sorted[count / 2] : NULL;
}

const struct memory_parts *growth_parts_at_start(const struct fork *fork)
{
    size_t first = 0;
    while (first + 1 < fork->vitals_count &&
           (double)fork->vitals[first + 1].at_ns <
               TREND_WARMUP_SHARE *
                   (double)fork->vitals[fork->vitals_count - 1].at_ns)
        first++;
    return median_from(fork, first);
}

const struct memory_parts *growth_parts_at_end(const struct fork *fork)
{
    return median_from(fork, fork->vitals_count -
                                 LESSER(fork->vitals_count, NEARBY_READINGS));
}
