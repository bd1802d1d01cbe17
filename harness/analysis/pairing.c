#include "harness/analysis/pairing.h"

#include <math.h>

/* More would drown the noise of a pair that is noisier than the rest. */
#define MOST_BORROWED_DEGREES 8.0

double pairing_widest_gap(struct ratio ratio)
{
    if (isnan(ratio.low) || isnan(ratio.high))
        return INFINITY;
    return fmax(ratio.high, 1 / ratio.low) - 1;
}

/* The mean variance of all pairs is twice that of the table's residuals. Their
 * degrees of freedom are counted without those of the pair that borrows. */
struct spread pairing_table_spread(const struct bench_case *const *cases,
                                   size_t count, const struct metric *metric)
{
    struct spread all = {0};
    double degrees = 0, longest = 0, second = 0;
    for (size_t i = 0; i < count; i++) {
        if (!case_is_ranked(cases[i]))
            continue;
        double own = (double)cases[i]->fork_count - 1;
        degrees += own;
        second = fmax(second, fmin(own, longest));
        longest = fmax(longest, own);
        for (size_t j = 0; j < i; j++) {
            if (!case_is_ranked(cases[j]))
                continue;
            struct logs logs = logs_of_cases(cases[i], cases[j], metric);
            struct gap pair =
                race_gap(logs.items, logs.count, (struct spread){0});
            if (pair.degrees > 0)
                all.squares +=
                    pair.variance * (double)pair.rounds * pair.degrees;
            all.degrees += pair.degrees;
            free(logs.items);
        }
    }
    degrees = fmin(degrees - longest - second, MOST_BORROWED_DEGREES);
    return all.degrees > 0
               ? (struct spread){all.squares / all.degrees * degrees, degrees}
               : (struct spread){0};
}

static struct pairing pairing_at(struct gap gap, bool interleaved,
                                 const struct pairing_rules *rules)
{
    return (struct pairing){race_interval(gap, rules->confidence), gap,
                            interleaved};
}

struct pairing pairing_of(const struct bench_case *first,
                          const struct bench_case *second,
                          const struct pairing_rules *rules)
{
    double rivals = (double)rules->rivals;
    if (!case_raced(first))
        return (struct pairing){ratio_of_cases(
            first, second, rules->metric,
            summary_corrected(rules->confidence, rivals * (rivals - 1) / 2))};
    struct logs logs = logs_of_cases(first, second, rules->metric);
    struct pairing screened = pairing_at(
                       race_gap(logs.items, logs.count, rules->table), false,
                       rules),
                   whole = pairing_at(
                       race_gap(logs.items, logs.count, (struct spread){0}),
                       false, rules),
                   turns = pairing_at(turns_gap(first, second, rules->metric),
                                      true, rules);
    free(logs.items);
    if (screened.ratio.low > FAR_RATIO || screened.ratio.high < 1 / FAR_RATIO)
        return screened;
    return turns.ratio.high / turns.ratio.low <
                   whole.ratio.high / whole.ratio.low
               ? turns
               : whole;
}
