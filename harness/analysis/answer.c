#include "harness/analysis/answer.h"

#include <math.h>

#include "harness/analysis/criteria.h"

const char *const answer_names[] = {"undecided", "fastest", "at-floor",
                                    "equivalent", NULL};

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

static bool has_figure(const struct bench_case *bench,
                       const struct metric *metric)
{
    return bench->status == STATUS_OK &&
           summary_of_case(bench, metric, 0).max > 0;
}

/* Pairs share different rounds, so their ratios need not form an order. Of
 * those that lost to none, it is the one whose worst ratio is least. */
static size_t find_best(const struct bench_case *const *cases, size_t count,
                        const struct pairing_rules *rules)
{
    bool *is_out = memory_new(count, sizeof *is_out);
    double *ratios = memory_new(count * count, sizeof *ratios);
    for (size_t i = 0; i < count; i++) {
        is_out[i] =
            !case_is_ranked(cases[i]) || !has_figure(cases[i], rules->metric);
        for (size_t j = 0; j < i && case_is_ranked(cases[i]); j++) {
            if (!case_is_ranked(cases[j]))
                continue;
            struct ratio ratio = pairing_of(cases[i], cases[j], rules).ratio;
            ratios[i * count + j] = ratio.value;
            ratios[j * count + i] = 1 / ratio.value;
            is_out[i] |= ratio.low > 1;
            is_out[j] |= ratio.high < 1;
        }
    }
    size_t best = count;
    double least = INFINITY;
    for (size_t i = 0; i < count; i++) {
        double worst = is_out[i] ? INFINITY : 0;
        for (size_t j = 0; j < count; j++)
            worst = is_out[j] ? worst : fmax(worst, ratios[i * count + j]);
        if (case_is_ranked(cases[i]) && (best == count || worst < least)) {
            best = i;
            least = worst;
        }
    }
    free(is_out);
    free(ratios);
    return best;
}

/* The best's cost in an average round. Every fork tells of it, by its ratio. */
static double level_of(const struct bench_case *const *cases, size_t count,
                       const struct standing *standings,
                       const struct metric *metric)
{
    double log_sum = 0, forks = 0;
    for (size_t i = 0; i < count; i++) {
        for (size_t j = 0; j < cases[i]->fork_count; j++) {
            double own = log(metric_value(metric, &cases[i]->forks[j]) /
                             standings[i].relative.value);
            log_sum += isfinite(own) ? own : 0;
            forks += isfinite(own);
        }
    }
    return exp(log_sum / forks);
}

static struct ranking rank_race(const struct bench_case *const *cases,
                                size_t count, const struct pairing_rules *rules)
{
    struct ranking ranking = {memory_new(count, sizeof *ranking.standings)};
    size_t best = find_best(cases, count, rules);
    for (size_t i = 0; i < count; i++) {
        struct pairing pairing = {{NAN, NAN, NAN, 0}};
        if (i == best)
            pairing.ratio = (struct ratio){1, 1, 1, cases[i]->fork_count};
        else if (best < count && cases[i]->status == STATUS_OK)
            pairing = pairing_of(cases[i], cases[best], rules);
        ranking.standings[i] = (struct standing){
            pairing.ratio, .interleaved = pairing.interleaved,
            .best = i == best,
            .tied = case_is_ranked(cases[i]) && !(pairing.ratio.low > 1)};
        ranking.ranked_count += case_is_ranked(cases[i]);
        ranking.tied_count += ranking.standings[i].tied;
    }
    double level = level_of(cases, count, ranking.standings, rules->metric);
    for (size_t i = 0; i < count; i++)
        ranking.standings[i].figure =
            level * ranking.standings[i].relative.value;
    return ranking;
}

void answer_conclude(struct answer *answer,
                     const struct bench_case *const *cases, size_t count)
{
    const struct standing *standings = answer->ranking.standings;
    answer->within = NAN;
    answer->best = answer->next = answer->usual = count;
    for (size_t i = 0; i < count; i++) {
        if (!case_is_ranked(cases[i]) ||
            (!standings[i].tied && isnan(standings[i].relative.value)))
            continue;
        if (answer->usual == count && case_is_usual(cases[i]))
            answer->usual = i;
        if (standings[i].best)
            answer->best = i;
        else if (answer->next == count ||
                 standings[i].relative.value <
                     standings[answer->next].relative.value)
            answer->next = i;
        if (standings[i].tied && !standings[i].best)
            answer->within =
                fmax(answer->within, pairing_widest_gap(standings[i].relative));
    }
    answer->quoted = answer->usual == count || answer->usual == answer->best
                         ? answer->next
                         : answer->usual;
    if (answer->ranking.ranked_count > 1 && answer->ranking.tied_count == 1)
        answer->verdict = ANSWER_FASTEST;
    else if (answer->within <= EQUIVALENCE_MARGIN)
        answer->verdict = ANSWER_EQUIVALENT;
}

double answer_floor_ns(const struct bench_case *const *cases, size_t count,
                       const struct metric *metric)
{
    for (size_t i = 0; metric->topic == TOPIC_REQUESTS && i < count; i++)
        if (case_is_reference(cases[i]) && cases[i]->status == STATUS_OK)
            return FLOOR_FACTOR * summary_of_case(cases[i], metric, 0).median;
    return NAN;
}

bool answer_tie_at_floor(struct ranking *ranking,
                         const struct bench_case *const *cases, size_t count,
                         const struct metric *metric, double floor_ns)
{
    size_t at_floor = 0;
    for (size_t i = 0; isfinite(floor_ns) && i < count; i++) {
        if (!case_is_ranked(cases[i]) ||
            !(summary_of_case(cases[i], metric, 0).median <= floor_ns))
            continue;
        at_floor++;
        ranking->tied_count += !ranking->standings[i].tied;
        ranking->standings[i].tied = true;
    }
    return at_floor > 1 && at_floor == ranking->tied_count;
}

struct answer answer_of(const struct bench_case *const *cases, size_t count,
                        struct pairing_rules rules)
{
    struct answer answer = {.rules = rules};
    answer.rules.metric = criterion_clock(rules.metric, cases, count);
    if (case_raced(cases[0])) {
        answer.rules.table =
            pairing_table_spread(cases, count, answer.rules.metric);
        answer.ranking = rank_race(cases, count, &answer.rules);
    } else {
        answer.ranking = ranking_of_cases(cases, count, answer.rules.metric,
                                          rules.confidence);
        answer.rules.rivals = answer.ranking.ranked_count;
    }
    bool is_at_floor =
        answer_tie_at_floor(&answer.ranking, cases, count, rules.metric,
                            answer_floor_ns(cases, count, rules.metric));
    answer_conclude(&answer, cases, count);
    if (is_at_floor)
        answer.verdict = ANSWER_AT_FLOOR;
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
    return pairing_of(cases[top], cases[bottom], &answer->rules).ratio;
}

struct ratio answer_of_pair(const struct bench_case *top,
                            const struct bench_case *bottom,
                            const struct metric *cost, double confidence)
{
    const struct bench_case *pair[] = {top, bottom};
    return pairing_of(top, bottom,
                      &(struct pairing_rules){criterion_clock(cost, pair, 2),
                                              confidence})
        .ratio;
}
