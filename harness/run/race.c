#include "harness/run/race.h"

#include <gsl/gsl_sort_double.h>
#include <math.h>

#include "harness/analysis/answer.h"

enum {
    TURNS_PER_WHOLE = 5, /* The guard then takes a sixth of the time. */
    QUOTED_ROUNDS = 10   /* A quoted ratio is not worth a longer wait. */
};

/* How far a quoted ratio's interval may reach, and with --interleave. */
#define QUOTED_REACH 1.1
#define ASKED_REACH 1.02

/* A percentile differs far more between forks than a time does. So every row
 * gets rounds, but only until its ratio is known to this factor. */
#define PERCENTILE_REACH 2.0

/* Default limits. A race ends sooner if its leaders are already close, and
 * later if it needs that to get well past its screen. A server spends half of
 * the shorter limit waiting for its kept RSS, and so has the longer. */
#define LIMIT_NS (90 * SECOND_NS)
#define PACED_LIMIT_NS (85 * SECOND_NS)
#define CLOSE_LIMIT_NS (40 * SECOND_NS)
#define SUITE_LIMIT_NS (230 * SECOND_NS)
enum { LIMIT_ROUNDS = 12, SUITE_LIMIT_ROUNDS = 6 };

/* One benchmark's part of a race. A case is known by its position in it. */
struct heat {
    size_t *indices, count; /* In the session. */
    const struct bench_case **cases;
    int *rounds;        /* That each has run since the screen. */
    int turns_in_a_row; /* Since the last whole round. */
    struct answer answer;
};

struct race {
    struct session *session;
    struct question *question;
    struct race_terms terms;
    bool has_default_limit;
    struct heat *heats;
    size_t heat_count;
    struct heat *last; /* That had the last round; NULL if all did. */
};

static void add_case(struct race *race, size_t index)
{
    const struct session *session = race->session;
    if (race->heat_count == 0 ||
        session->cases[index].benchmark !=
            session->cases[*race->heats[race->heat_count - 1].indices]
                .benchmark)
        (void)APPEND(race->heats, race->heat_count);
    struct heat *heat = &race->heats[race->heat_count - 1];
    heat->indices = memory_grow(heat->indices, heat->count, sizeof(size_t));
    heat->rounds = memory_grow(heat->rounds, heat->count, sizeof(int));
    heat->indices[heat->count] = index;
    *APPEND(heat->cases, heat->count) = &session->result->cases[index];
    session->result->cases[index].schedule =
        race->terms.interleaving.on ? SCHEDULE_INTERLEAVED_RACE : SCHEDULE_RACE;
}

static void judge(const struct race *race, struct heat *heat)
{
    free(heat->answer.ranking.standings);
    heat->answer =
        answer_of(heat->cases, heat->count,
                  (struct pairing_rules){race->terms.cost,
                                         race->session->result->confidence});
}

static const char *obstacle_of(const struct race *race, const size_t *indices,
                               size_t count)
{
    return race->terms.interleaving.on
               ? interleave_obstacle(race->session, indices, count,
                                     &race->question->turns)
               : "it is off";
}

static const char *obstacle_of_best_two(const struct race *race,
                                        const struct heat *heat)
{
    return obstacle_of(race,
                       (size_t[]){heat->indices[heat->answer.best],
                                  heat->indices[heat->answer.next]},
                       2);
}

static bool is_far(const struct standing *standing)
{
    return !standing->interleaved && standing->relative.low > FAR_RATIO;
}

/* The third rule. */
static bool needs_rounds(const struct race *race, const struct heat *heat,
                         size_t position)
{
    const struct answer *answer = &heat->answer;
    const struct standing *standing = &answer->ranking.standings[position];
    if (standing->best || !case_is_ranked(heat->cases[position]) ||
        answer->verdict == ANSWER_AT_FLOOR)
        return false;
    if (race->terms.threshold > 0) {
        struct ratio ratio = answer_ratio(answer, heat->cases, 1, 0);
        return !(ratio.low > race->terms.threshold ||
                 ratio.high <= race->terms.threshold);
    }
    if (standing->tied &&
        pairing_widest_gap(standing->relative) > EQUIVALENCE_MARGIN)
        return true;
    double reach = standing->relative.high / standing->relative.value;
    if (race->terms.cost->topic == TOPIC_REQUESTS)
        return !(reach <= PERCENTILE_REACH);
    if (race->terms.interleaving.asked_for && position == answer->next &&
        !is_far(standing) && !obstacle_of_best_two(race, heat))
        return reach > ASKED_REACH;
    return (position == answer->quoted || race->heat_count > 1) &&
           reach > QUOTED_REACH &&
           SCREEN_ROUNDS + heat->rounds[position] < QUOTED_ROUNDS;
}

/* Leaders stay while any case needs rounds, since each may yet be the best. */
static bool stays(const struct race *race, const struct heat *heat,
                  size_t position)
{
    return heat->answer.ranking.standings[position].tied ||
           needs_rounds(race, heat, position);
}

/* Marks the best and as many as can take turns with it. Those who need rounds
 * and have had fewest come first. False if none of those can. */
static bool gather_for_turns(const struct race *race, const struct heat *heat,
                             bool *runs)
{
    size_t together[MOST_IN_TURNS + 1] = {heat->indices[heat->answer.best]},
                                    count = 1;
    double *waits = memory_new(heat->count, sizeof *waits);
    size_t *order = memory_new(heat->count, sizeof *order);
    for (size_t i = 0; i < heat->count; i++)
        waits[i] =
            needs_rounds(race, heat, i) ? (double)heat->rounds[i] : INFINITY;
    gsl_sort_index(order, waits, 1, heat->count);
    bool is_needed = false;
    for (const size_t *at = order; at < order + heat->count; at++) {
        const struct standing *standing = &heat->answer.ranking.standings[*at];
        together[count] = heat->indices[*at];
        runs[*at] =
            standing->best || (stays(race, heat, *at) && !is_far(standing) &&
                               !obstacle_of(race, together, count + 1));
        count += runs[*at] && !standing->best;
        is_needed |= runs[*at] && isfinite(waits[*at]);
    }
    free(waits);
    free(order);
    return is_needed;
}

static bool is_settled(const struct race *race, const struct heat *heat)
{
    for (size_t i = 0; i < heat->count; i++)
        if (needs_rounds(race, heat, i))
            return false;
    return true;
}

/* The first rule. The slowest would take most of the last round's time. Two
 * rounds are enough for them only if others have shown the noise too. */
static void plan_screen(const struct race *race, struct round *next)
{
    bool is_last = race->question->rounds == SCREEN_ROUNDS - 1;
    next->count = 0;
    for (const struct heat *heat = race->heats;
         heat < END_OF(race->heats, race->heat_count); heat++)
        for (size_t i = 0; i < heat->count; i++)
            if (!case_failed(heat->cases[i]) &&
                (!is_last || heat->answer.rules.table.degrees == 0 ||
                 !is_far(&heat->answer.ranking.standings[i]) ||
                 needs_rounds(race, heat, i)))
                next->cases[next->count++] = heat->indices[i];
}

/* The second rule. */
static void plan_duel(const struct race *race, struct heat *heat,
                      struct round *next)
{
    bool *runs = memory_new(heat->count, sizeof *runs);
    bool in_turns = heat->turns_in_a_row < TURNS_PER_WHOLE &&
                    gather_for_turns(race, heat, runs);
    *next =
        (struct round){in_turns ? ROUND_IN_TURNS : ROUND_WHOLE, next->cases};
    heat->turns_in_a_row = in_turns ? heat->turns_in_a_row + 1 : 0;
    for (size_t i = 0; i < heat->count; i++) {
        if (in_turns ? runs[i] : stays(race, heat, i)) {
            next->cases[next->count++] = heat->indices[i];
            heat->rounds[i]++;
        }
    }
    free(runs);
}

static size_t count_open(const struct race *race)
{
    size_t open = 0;
    for (size_t i = 0; i < race->heat_count; i++)
        open += race->heats[i].answer.verdict != ANSWER_AT_FLOOR &&
                race->heats[i].answer.within > EQUIVALENCE_MARGIN;
    return open;
}

static void name_leaders(const struct race *race)
{
    char **text = &race->session->still_in;
    text_replace(text, NULL);
    if (race->heat_count > 1)
        *text = text_format("%zu of %zu benchmarks", count_open(race),
                            race->heat_count);
    for (size_t i = 0; race->heat_count == 1 && i < race->heats->count; i++)
        if (race->heats->answer.ranking.standings[i].tied)
            text_append(text, ", ", "%s", race->heats->cases[i]->label);
}

static int64_t default_limit_ns(const struct race *race,
                                const struct round *everyone)
{
    int64_t round_ns = rounds_expected_ns(race->session, everyone);
    if (race->heat_count > 1)
        return GREATER(SUITE_LIMIT_NS, SUITE_LIMIT_ROUNDS * round_ns);
    /* Forks that keep a pace are long by design, and not for a slow machine. */
    if (case_rate(race->heats->cases[0]) > 0)
        return GREATER(PACED_LIMIT_NS, (SCREEN_ROUNDS + 1) * round_ns);
    const struct answer *answer = &race->heats->answer;
    return answer->verdict == ANSWER_UNDECIDED &&
                   answer->within <= CLOSE_MARGIN &&
                   race->question->rounds >= SCREEN_ROUNDS &&
                   !case_is_server(race->heats->cases[0])
               ? CLOSE_LIMIT_NS
               : GREATER(LIMIT_NS, LIMIT_ROUNDS * round_ns);
}

static bool choose_round(struct question *question, struct round *next)
{
    struct race *race = question->context;
    for (size_t i = 0; i < race->heat_count; i++)
        if (!race->last || race->last == &race->heats[i])
            judge(race, &race->heats[i]);
    if (question->rounds > 0)
        name_leaders(race);
    if (race->has_default_limit)
        question->limit_ns = default_limit_ns(race, next);
    if (question->rounds < SCREEN_ROUNDS) {
        plan_screen(race, next);
        return true;
    }
    /* Benchmarks get a round each, so that none is left without any. */
    size_t first = race->last ? (size_t)(race->last - race->heats) + 1 : 0;
    for (size_t i = first; i < first + race->heat_count; i++) {
        race->last = &race->heats[i % race->heat_count];
        if (!is_settled(race, race->last)) {
            plan_duel(race, race->last, next);
            return true;
        }
    }
    return false;
}

static void warn_if_not_interleaved(const struct race *race,
                                    const struct heat *heat)
{
    const struct answer *answer = &heat->answer;
    const char *obstacle =
        race->terms.interleaving.asked_for && answer->next < heat->count
            ? obstacle_of_best_two(race, heat)
            : NULL;
    if (obstacle && !answer->ranking.standings[answer->next].interleaved)
        result_warn(race->session->result, "not-interleaved",
                    "%s and %s were judged on whole forks, despite "
                    "--interleave: %s",
                    heat->cases[answer->best]->label,
                    heat->cases[answer->next]->label, obstacle);
}

enum rounds_end race_run(struct session *session, struct question *question,
                         struct race_terms terms)
{
    if (!terms.cost)
        terms.cost = criterion_judged(session->result).cost;
    struct race race = {session, question, terms, question->limit_ns == 0};
    size_t count =
        question->cases ? question->count : session->result->case_count;
    for (size_t i = 0; i < count; i++)
        add_case(&race, question->cases ? question->cases[i] : i);
    session->uneven_rounds = true;
    question->turns =
        interleave_rules_of(terms.interleaving, terms.cost, false);
    question->choose = choose_round;
    question->context = &race;
    enum rounds_end end = rounds_run(session, question);
    for (size_t i = 0; i < race.heat_count; i++) {
        judge(&race, &race.heats[i]);
        warn_if_not_interleaved(&race, &race.heats[i]);
    }
    if (end == ROUNDS_OUT_OF_TIME && count_open(&race) == 0)
        end = ROUNDS_SETTLED;
    for (size_t i = 0; i < race.heat_count; i++) {
        free(race.heats[i].indices);
        free(race.heats[i].cases);
        free(race.heats[i].rounds);
        free(race.heats[i].answer.ranking.standings);
    }
    free(race.heats);
    return end;
}
