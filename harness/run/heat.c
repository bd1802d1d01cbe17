#include "harness/run/heat.h"

#include <math.h>

#include "harness/analysis/criteria.h"

void heat_add(struct heat *heat, const struct session *session, size_t index)
{
    size_t count = heat->count;
    heat->session = session;
    *APPEND(heat->indices, count) = index;
    *APPEND(heat->cases, heat->count) = &session->result->cases[index];
}

void heat_release(struct heat *heat)
{
    free(heat->indices);
    free(heat->cases);
    free(heat->answer.ranking.standings);
}

void heat_judge(struct heat *heat)
{
    free(heat->answer.ranking.standings);
    heat->answer = answer_of(
        heat->cases, heat->count,
        (struct pairing_rules){criterion_judged(heat->session->result).cost,
                               heat->session->result->confidence});
}

bool heat_is_open(const struct heat *heat)
{
    return heat->answer.verdict == ANSWER_UNDECIDED &&
           heat->answer.ranking.tied_count > 1;
}

bool heat_leads(const struct heat *heat, size_t index)
{
    return heat->answer.ranking.standings[index].tied;
}

bool heat_is_close(const struct heat *heat, size_t index)
{
    static const double closest_outsider = 1.5;
    return heat_leads(heat, index) &&
           heat->answer.ranking.standings[index].relative.value <
               closest_outsider;
}

bool heat_has_close_contest(const struct heat *heat)
{
    for (size_t i = 0; i < heat->count; i++)
        for (size_t j = 0; j < i && heat_is_close(heat, i); j++)
            if (heat_is_close(heat, j) &&
                pairing_widest_gap(heat_pairing(heat, i, j).ratio) >
                    EQUIVALENCE_MARGIN)
                return true;
    return false;
}

struct pairing heat_pairing(const struct heat *heat, size_t index, size_t rival)
{
    return pairing_of(heat->cases[index], heat->cases[rival],
                      &heat->answer.rules);
}

bool heat_wants_interleaving(const struct heat *heat, size_t index,
                             size_t rival)
{
    if (!heat_is_open(heat) || !heat_leads(heat, index) ||
        !heat_leads(heat, rival))
        return false;
    const struct standing *one = &heat->answer.ranking.standings[index];
    const struct standing *other = &heat->answer.ranking.standings[rival];

    /* Two that trail matter to each other only if both may be equivalent to
     * the best. */
    bool both_keep_up =
        pairing_widest_gap(one->relative) <= EQUIVALENCE_MARGIN &&
        pairing_widest_gap(other->relative) <= EQUIVALENCE_MARGIN;
    if (!one->best && !other->best && !both_keep_up)
        return false;

    struct pairing pairing = heat_pairing(heat, index, rival);
    return pairing.gap != GAP_NEEDS_WHOLE_ROUNDS &&
           pairing_widest_gap(pairing.ratio) > EQUIVALENCE_MARGIN;
}

bool heat_best_two(const struct heat *heat, size_t indices[2])
{
    const struct standing *standings = heat->answer.ranking.standings;
    size_t best = heat->count, next = heat->count;
    for (size_t i = 0; i < heat->count; i++) {
        if (standings[i].best)
            best = i;
        else if (case_is_ranked(heat->cases[i]) &&
                 (next == heat->count ||
                  standings[i].relative.value < standings[next].relative.value))
            next = i;
    }
    indices[0] = LESSER(best, next);
    indices[1] = GREATER(best, next);
    return indices[1] < heat->count;
}

/* The mean logarithm of its ratios; infinity if it lacks one. */
static double mean_log_ratio(const struct heat *heats, size_t count,
                             size_t index)
{
    double sum = 0;
    for (const struct heat *heat = heats; heat < heats + count; heat++)
        sum += index < heat->count
                   ? log(heat->answer.ranking.standings[index].relative.value)
                   : NAN;
    return isnan(sum) ? INFINITY : sum / (double)count;
}

size_t heats_overall_best(const struct heat *heats, size_t count, size_t so_far)
{
    static const double clear_lead = 0.02;
    size_t best = so_far;
    for (size_t i = 0; i < heats->count; i++)
        if (mean_log_ratio(heats, count, i) <
            mean_log_ratio(heats, count, best))
            best = i;
    return mean_log_ratio(heats, count, best) + clear_lead <
                   mean_log_ratio(heats, count, so_far)
               ? best
               : so_far;
}
