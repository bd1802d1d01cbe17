#include "harness/analysis/pairing.h"

#include <math.h>

#include "harness/stats/race.h"

/* The part of the error rate that goes to turns, if there may be any. */
#define INTERLEAVED_SHARE 0.5

/* The error rate of a described interval is divided by this; tests/unit/race.c
 * checks the coverage. */
#define EARLY_STOP_ALLOWANCE 1.5

double pairing_widest_gap(struct ratio ratio)
{
    if (isnan(ratio.low) || isnan(ratio.high))
        return INFINITY;
    return fmax(ratio.high, 1 / ratio.low) - 1;
}

struct pairing pairing_inverse(struct pairing pairing)
{
    struct pairing inverse = pairing;
    inverse.ratio = ratio_inverse(pairing.ratio);
    inverse.slower = pairing.faster;
    inverse.faster = pairing.slower;
    return inverse;
}

static struct pairing pairing_at(struct ratio ratio)
{
    return (struct pairing){
        .ratio = ratio, .slower = ratio.low > 1, .faster = 1 > ratio.high};
}

static struct pairing with_turns(struct pairing whole, struct ratio turns,
                                 struct logs check, struct logs logs)
{
    bool is_narrower =
        turns.high / turns.low < whole.ratio.high / whole.ratio.low;
    if (!is_narrower || (whole.slower && turns.low <= 1) ||
        (whole.faster && turns.high >= 1))
        return whole;
    struct pairing pairing = whole;
    if (!ratio_differs(whole.ratio) && turns_show_gap(turns)) {
        whole.gap = turns_weigh_gap(log(turns.value), check, logs);
        if (whole.gap == GAP_CONFIRMED)
            pairing = pairing_at(turns);
        else if (pairing_widest_gap(turns) > EQUIVALENCE_MARGIN)
            return whole;
    }
    pairing.ratio = turns;
    pairing.interleaved = true;
    return pairing;
}

struct pairing pairing_of(const struct bench_case *first,
                          const struct bench_case *second,
                          const struct pairing_rules *rules)
{
    double rivals = (double)rules->rivals;
    if (!case_raced(first))
        return pairing_at(ratio_of_cases(
            first, second, rules->metric,
            summary_corrected(rules->confidence, rivals * (rivals - 1) / 2)));
    struct interleaving *runs = interleaving_latest(first, second);
    if (!runs && interleaving_latest(second, first))
        return pairing_inverse(pairing_of(second, first, rules));

    /* A wrong answer needs the fastest to lose to one of the others. */
    double alpha = 1 - rules->confidence;
    double whole_alpha = first->schedule == SCHEDULE_INTERLEAVED_RACE
                             ? alpha * (1 - INTERLEAVED_SHARE)
                             : alpha;
    struct logs logs = logs_of_cases(first, second, rules->metric);
    struct pairing pairing = pairing_at(race_interval(
        logs.items, logs.count, fmax(rivals - 1, 1) / whole_alpha));
    /* For any true gap, only one end of the interval can give a wrong verdict.
     */
    double enough = fmax((double)rules->interleaved_cases - 1, 1) /
                    (2 * alpha * INTERLEAVED_SHARE);
    if (runs) {
        struct logs check =
            turns_logs(interleaving_check_of(first, runs), rules->metric);
        pairing = with_turns(pairing, turns_ratio(runs, rules->metric, enough),
                             check, logs);
        free(check.items);
    }
    free(logs.items);
    return pairing;
}

double pairing_log_error(const struct bench_case *first,
                         const struct bench_case *second,
                         const struct pairing_rules *rules)
{
    const struct interleaving *runs = interleaving_latest(first, second);
    bool is_of_turns = pairing_of(first, second, rules).interleaved;
    struct logs logs =
        is_of_turns
            ? turns_logs(runs ? runs : interleaving_latest(second, first),
                         rules->metric)
            : logs_of_cases(first, second, rules->metric);
    struct summary summary =
        summary_of(logs.items, logs.count,
                   summary_corrected(rules->confidence, EARLY_STOP_ALLOWANCE));
    free(logs.items);
    /* Cold caches can stretch a gap a little, which more runs do not cure. */
    return hypot(summary.error,
                 is_of_turns ? 0.03 * fmin(fabs(summary.mean), 1.3) : 0);
}
