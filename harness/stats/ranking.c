#include "harness/stats/ranking.h"

#include <math.h>
#include <stdlib.h>

#include "harness/base/memory.h"

/* By the mean of logarithms, as ratios are, so that none falls below 1. */
static double log_mean(struct samples samples)
{
    double sum = 0;
    for (size_t i = 0; i < samples.count; i++)
        sum += log(samples.items[i].value);
    return sum / (double)samples.count;
}

struct ranking ranking_of(const struct entrant *entrants, size_t count,
                          double confidence)
{
    struct ranking ranking = {memory_new(count, sizeof *ranking.standings)};
    const struct entrant *best = NULL;
    double least = INFINITY;
    for (size_t i = 0; i < count; i++) {
        if (entrants[i].entry != ENTRY_RANKED)
            continue;
        ranking.ranked_count++;
        double mean = log_mean(entrants[i].samples);
        if (!best || mean < least) {
            least = mean;
            best = &entrants[i];
        }
    }
    /* The best is picked after the fact, so any pair might have been shown. */
    double ranked = (double)ranking.ranked_count;
    confidence = summary_corrected(confidence, ranked * (ranked - 1) / 2);
    for (size_t i = 0; i < count; i++) {
        const struct entrant *entrant = &entrants[i];
        struct standing *standing = &ranking.standings[i];
        standing->relative = (struct ratio){NAN, NAN, NAN, 0};
        if (best && count > 1 && entrant->entry != ENTRY_ABSENT)
            standing->relative =
                ratio_paired(entrant->samples, best->samples, confidence);
        bool shown_worse = standing->relative.low > 1;
        standing->best = entrant == best;
        standing->tied = entrant->entry == ENTRY_RANKED && !shown_worse;
        ranking.tied_count += standing->tied;
    }
    return ranking;
}

void entrants_free(struct entrant *entrants, size_t count)
{
    for (size_t i = 0; i < count; i++)
        samples_release(&entrants[i].samples);
    free(entrants);
}
