#include "harness/analysis/answer.h"

#include <math.h>

#include "harness/analysis/criteria.h"
#include "harness/analysis/fitting.h"

const char *const answer_names[] = {"undecided", "fastest", "equivalent", NULL};

static enum entry entry_of(const struct bench_case *bench)
{
    if (bench->status != STATUS_OK)
        return ENTRY_ABSENT;
    return case_is_ranked(bench) ? ENTRY_RANKED : ENTRY_UNRANKED;
}

struct ranking ranking_of_cases(const struct bench_case *const *cases,
                                size_t count, const struct metric *metric,
                                double confidence)
{
    struct entrant *entrants = memory_new(count, sizeof *entrants);
    for (size_t i = 0; i < count; i++)
        entrants[i] = (struct entrant){entry_of(cases[i]),
                                       case_samples(cases[i], metric)};
    struct ranking ranking = ranking_of(entrants, count, confidence);
    entrants_free(entrants, count);
    return ranking;
}

/* `pairings[i * count + j]` is of ranked cases i and j. */
static struct pairing *pair_all(const struct bench_case *const *cases,
                                size_t count, const struct pairing_rules *rules)
{
    struct pairing *pairings = memory_new(count * count, sizeof *pairings);
    for (size_t i = 0; i < count; i++) {
        pairings[i * count + i].ratio =
            (struct ratio){1, 1, 1, cases[i]->fork_count};
        for (size_t j = 0; j < i && case_is_ranked(cases[i]); j++) {
            if (!case_is_ranked(cases[j]))
                continue;
            struct pairing pairing = pairing_of(cases[i], cases[j], rules);
            pairings[i * count + j] = pairing;
            pairings[j * count + i] = pairing_inverse(pairing);
        }
    }
    return pairings;
}

static void mark_leaders(struct ranking *ranking,
                         const struct bench_case *const *cases, size_t count,
                         const struct pairing *pairings)
{
    for (size_t i = 0; i < count; i++) {
        bool leads = case_is_ranked(cases[i]);
        ranking->ranked_count += leads;
        for (size_t j = 0; j < count; j++)
            leads &= !pairings[i * count + j].slower;
        ranking->standings[i].tied = leads;
        ranking->tied_count += leads;
    }
    if (ranking->tied_count > 0)
        return;
    /* Each lost to another, in different rounds. That shows nothing. */
    ranking->tied_count = ranking->ranked_count;
    for (size_t i = 0; i < count; i++)
        ranking->standings[i].tied = case_is_ranked(cases[i]);
}

static bool has_figure(const struct bench_case *bench,
                       const struct metric *metric)
{
    return bench->status == STATUS_OK &&
           summary_of_case(bench, metric, 0.95).max > 0;
}

static struct ratio ratio_within(double value, double log_error, size_t pairs)
{
    return (struct ratio){value, value / exp(log_error), value * exp(log_error),
                          pairs};
}

static struct ranking rank_race(const struct bench_case *const *cases,
                                size_t count, const struct pairing_rules *rules)
{
    struct ranking ranking = {memory_new(count, sizeof *ranking.standings)};
    struct standing *standings = ranking.standings;
    struct pairing *pairings = pair_all(cases, count, rules);
    mark_leaders(&ranking, cases, count, pairings);
    struct fitting fitting = fitting_of(cases, count, rules->metric, pairings);
    size_t best = count;
    for (size_t i = 0; i < count; i++) {
        standings[i].figure =
            has_figure(cases[i], rules->metric)
                ? exp(fitting.log_level +
                      gsl_vector_get(fitting.effects.values, i))
                : NAN;
        if (case_is_ranked(cases[i]) &&
            (best == count || standings[i].figure < standings[best].figure))
            best = i;
    }
    for (size_t i = 0; i < count; i++) {
        standings[i].relative = (struct ratio){NAN, NAN, NAN, 0};
        if (best == count || cases[i]->status != STATUS_OK)
            continue;
        struct pairing pairing = case_is_ranked(cases[i])
                                     ? pairings[i * count + best]
                                     : pairing_of(cases[i], cases[best], rules);
        standings[i].relative = ratio_within(
            standings[i].figure / standings[best].figure,
            i == best ? 0 : pairing_log_error(cases[i], cases[best], rules),
            pairing.ratio.pairs);
        standings[i].interleaved = pairing.interleaved;
    }
    if (best < count) {
        ranking.tied_count += !standings[best].tied;
        standings[best].best = standings[best].tied = true;
    }
    effects_release(&fitting.effects);
    free(pairings);
    return ranking;
}

static double widest_gap(const struct answer *answer,
                         const struct bench_case *const *cases, size_t count)
{
    const struct standing *standings = answer->ranking.standings;
    double widest = NAN;
    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; j < i && standings[i].tied && widest != INFINITY;
             j++)
            if (standings[j].tied)
                widest = fmax(
                    widest,
                    pairing_widest_gap(
                        pairing_of(cases[i], cases[j], &answer->rules).ratio));
    return widest;
}

static size_t count_interleaved(const struct bench_case *const *cases,
                                size_t count)
{
    size_t interleaved = 0;
    for (size_t i = 0; i < count; i++) {
        bool took_turns = cases[i]->interleaving_count > 0;
        for (size_t j = 0; !took_turns && j < count; j++)
            took_turns = interleaving_latest(cases[j], cases[i]) != NULL;
        interleaved += took_turns;
    }
    return interleaved;
}

struct answer answer_of(const struct bench_case *const *cases, size_t count,
                        struct pairing_rules rules)
{
    struct answer answer = {.rules = rules};
    answer.rules.metric = criterion_clock(rules.metric, cases, count);
    if (!case_raced(cases[0])) {
        answer.ranking = ranking_of_cases(cases, count, answer.rules.metric,
                                          rules.confidence);
        answer.rules.rivals = answer.ranking.ranked_count;
    } else {
        /* Those that failed count too, since they were once in the race. */
        for (size_t i = 0; i < count; i++)
            answer.rules.rivals += !case_is_reference(cases[i]);
        answer.rules.interleaved_cases = count_interleaved(cases, count);
        answer.ranking = rank_race(cases, count, &answer.rules);
    }
    answer.within = widest_gap(&answer, cases, count);
    if (answer.ranking.ranked_count > 1 && answer.ranking.tied_count == 1)
        answer.verdict = ANSWER_FASTEST;
    else if (answer.within <= EQUIVALENCE_MARGIN)
        answer.verdict = ANSWER_EQUIVALENT;
    /* A verdict needs more evidence than an interval, and no interval may claim
     * what it does not. */
    for (size_t i = 0; answer.verdict == ANSWER_UNDECIDED && i < count; i++)
        if (answer.ranking.standings[i].tied &&
            answer.ranking.standings[i].relative.low > 1)
            answer.ranking.standings[i].relative.low = 1;
    return answer;
}

struct ratio answer_ratio(const struct answer *answer,
                          const struct bench_case *const *cases, size_t top,
                          size_t bottom)
{
    const struct standing *standings = answer->ranking.standings;
    if (standings[bottom].best)
        return standings[top].relative;
    if (standings[top].best)
        return ratio_inverse(standings[bottom].relative);
    if (!case_raced(cases[top]))
        return pairing_of(cases[top], cases[bottom], &answer->rules).ratio;
    return ratio_within(
        standings[top].figure / standings[bottom].figure,
        top == bottom
            ? 0
            : pairing_log_error(cases[top], cases[bottom], &answer->rules),
        0);
}
