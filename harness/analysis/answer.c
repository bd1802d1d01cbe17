#include "harness/analysis/answer.h"

#include <math.h>

#include "harness/analysis/criteria.h"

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

/* The leader that does best against the others; `count` if there is none. */
static size_t find_best(const struct standing *standings, size_t count,
                        const struct pairing *pairings)
{
    size_t best = count;
    double least = INFINITY;
    for (size_t i = 0; i < count; i++) {
        if (!standings[i].tied)
            continue;
        double log_sum = 0;
        for (size_t j = 0; j < count; j++)
            if (standings[j].tied)
                log_sum += log(pairings[i * count + j].ratio.value);
        if (best == count || log_sum < least) {
            least = log_sum;
            best = i;
        }
    }
    return best;
}

static struct ranking rank_race(const struct bench_case *const *cases,
                                size_t count, const struct pairing_rules *rules)
{
    struct ranking ranking = {memory_new(count, sizeof *ranking.standings)};
    struct pairing *pairings = pair_all(cases, count, rules);
    mark_leaders(&ranking, cases, count, pairings);
    size_t best = find_best(ranking.standings, count, pairings);
    for (size_t i = 0; i < count; i++) {
        struct pairing against_best = {.ratio = {NAN, NAN, NAN, 0}};
        if (best < count && case_is_ranked(cases[i]))
            against_best = pairings[i * count + best];
        else if (best < count && cases[i]->status == STATUS_OK)
            against_best = pairing_of(cases[i], cases[best], rules);
        ranking.standings[i].relative = against_best.ratio;
        ranking.standings[i].interleaved = against_best.interleaved;
        ranking.standings[i].best = i == best;
    }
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
    return answer;
}
