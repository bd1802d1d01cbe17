#include "harness/run/race.h"

#include <gsl/gsl_sort_double.h>
#include <math.h>

#include "harness/analysis/fitting.h"
#include "harness/run/heat.h"

/* How far a ratio's interval may reach. Turns make a program's cheap to narrow,
 * and a server's CPU time cheaper still. */
#define ROUGH_RATIO 1.15
#define ROUGH_IN_TURNS 1.06
#define ROUGH_CPU 1.04

/* Of the time allowed, for which an open question has it all. */
#define LEADERS_SHARE 0.85

enum {
    WINNER_ROUNDS = 10,
    MOST_REFINING_ROUNDS = 20,
    /* Interleaved. The whole rounds between them are their guard. */
    EARLY_RUNS_PER_ROUND = 3,
    LATE_RUNS_PER_ROUND = 10,
    CLOSELY_JUDGED_ROUNDS = 128
};

struct race {
    struct session *session;
    struct question *question;
    struct interleave_choice interleaving;
    struct heat *heats;
    size_t heat_count;
    int64_t next_judged_round;
    bool is_refining;    /* No benchmark of a suite is open, so intervals may be
                            narrowed. */
    size_t overall_best; /* A position in each heat. */
    struct heat *in_turns; /* If the last round was a run in turns. */
};

static struct race race_start(struct session *session,
                              struct question *question,
                              struct interleave_choice interleaving)
{
    struct race race = {session, question, interleaving};
    question->turns = interleave_rules_for_rivals(
        interleaving, criterion_judged(session->result).cost);
    for (size_t i = 0, last = 0;
         i < (question->cases ? question->count : session->result->case_count);
         i++) {
        size_t index = question->cases ? question->cases[i] : i;
        session->result->cases[index].schedule =
            interleaving.on ? SCHEDULE_INTERLEAVED_RACE : SCHEDULE_RACE;
        if (i == 0 ||
            session->cases[index].benchmark != session->cases[last].benchmark)
            (void)APPEND(race.heats, race.heat_count);
        heat_add(&race.heats[race.heat_count - 1], session, index);
        last = index;
    }
    race.is_refining = race.heat_count == 1;
    session->uneven_rounds = true;
    return race;
}

static void race_release(struct race *race)
{
    for (size_t i = 0; i < race->heat_count; i++)
        heat_release(&race->heats[i]);
    free(race->heats);
}

static const char *obstacle_of(const struct race *race, const struct heat *heat,
                               size_t index, size_t rival)
{
    size_t pair[] = {heat->indices[LESSER(index, rival)],
                     heat->indices[GREATER(index, rival)]};
    return race->interleaving.on ? interleave_obstacle(race->session, pair,
                                                       &race->question->turns)
                                 : "it is off";
}

static bool may_interleave(const struct race *race, const struct heat *heat,
                           size_t index, size_t rival)
{
    return race->question->rounds >= RACE_LEAST_ROUNDS &&
           !obstacle_of(race, heat, index, rival);
}

/* Whether `index` is one of the best two, whose ratio is still too rough. */
static bool is_being_refined(const struct race *race, const struct heat *heat,
                             size_t index)
{
    size_t two[2];
    if (!race->interleaving.asked_for || !heat_best_two(heat, two) ||
        (index != two[0] && index != two[1]) ||
        !may_interleave(race, heat, two[0], two[1]))
        return false;
    struct ratio ratio = heat_pairing(heat, two[0], two[1]).ratio;
    return !(ratio.high / ratio.value <= 1 + RACE_REFINED);
}

/* It has lost to one leader, but its interval against the best, which is the
 * one that reports show, does not yet say so. */
static bool looks_tied(const struct heat *heat, size_t index)
{
    const struct standing *standing = &heat->answer.ranking.standings[index];
    return case_is_ranked(heat->cases[index]) && !standing->tied &&
           !(standing->relative.low > 1) &&
           heat->cases[index]->fork_count < WINNER_ROUNDS;
}

static size_t best_of(const struct heat *heat)
{
    size_t best = 0;
    while (best + 1 < heat->count && !heat->answer.ranking.standings[best].best)
        best++;
    return best;
}

/* A slow loser's runs would take the time that the answer needs. While close
 * leaders vie, they might also be paired with one that is not the best. */
static bool must_wait(const struct race *race, const struct heat *heat,
                      size_t index)
{
    double leaders_ns = LEADERS_SHARE * (double)race->question->limit_ns;
    if (race->heat_count > 1 || race->question->rounds < RACE_LEAST_ROUNDS ||
        !heat_is_open(heat) ||
        (double)session_elapsed_ns(race->session) > leaders_ns)
        return false;
    return heat_has_close_contest(heat) ? !heat_is_close(heat, index)
                                        : !heat_leads(heat, index);
}

/* Whether its ratio to the best is too rough to quote. */
static bool is_rough(const struct race *race, const struct heat *heat,
                     size_t index)
{
    const struct bench_case *bench = heat->cases[index];
    size_t best = best_of(heat);
    if (!race->is_refining || index == best || !case_is_ranked(bench) ||
        bench->fork_count >= MOST_REFINING_ROUNDS)
        return false;
    struct ratio ratio = heat->answer.ranking.standings[index].relative;
    bool takes_turns = bench->command && !obstacle_of(race, heat, index, best);
    struct pairing_rules by_cpu = heat->answer.rules;
    by_cpu.metric = metric_named("cpu_ns");
    return ratio.high / ratio.value >
               (takes_turns ? ROUGH_IN_TURNS : ROUGH_RATIO) ||
           (takes_turns && case_is_server(bench) &&
            pairing_log_error(bench, heat->cases[best], &by_cpu) >
                log(ROUGH_CPU));
}

static bool needs_fork(const struct race *race, const struct heat *heat,
                       size_t index)
{
    const struct bench_case *bench = heat->cases[index];
    if (case_failed(bench))
        return false;
    /* Its ratio is shown too, and it is too quick to hold anything up. */
    size_t best = best_of(heat);
    if (case_is_reference(bench) && case_is_ranked(heat->cases[best]))
        return needs_fork(race, heat, best);
    if (must_wait(race, heat, index))
        return false;
    if (race->question->rounds < RACE_LEAST_ROUNDS ||
        is_being_refined(race, heat, index) || is_rough(race, heat, index) ||
        looks_tied(heat, index))
        return true;
    if (!heat_leads(heat, index))
        return false;
    bool is_needed = heat_is_open(heat) || (race->heat_count == 1 &&
                                            bench->fork_count < WINNER_ROUNDS &&
                                            !case_is_server(bench));
    for (size_t i = 0; index == best && i < heat->count; i++)
        is_needed |= is_rough(race, heat, i) || looks_tied(heat, i);
    return is_needed;
}

static size_t count_open(const struct race *race)
{
    size_t open = 0;
    for (size_t i = 0; i < race->heat_count; i++)
        open += heat_is_open(&race->heats[i]);
    return open;
}

static void name_leaders(const struct race *race)
{
    char **text = &race->session->still_in;
    text_replace(text, NULL);
    if (race->heat_count > 1) {
        if (race->question->rounds > 0)
            *text = text_format("%zu of %zu benchmarks", count_open(race),
                                race->heat_count);
        return;
    }
    const struct heat *heat = race->heats;
    for (size_t i = 0; i < heat->count; i++)
        if (heat_leads(heat, i))
            text_append(text, ", ", "%s", heat->cases[i]->label);
}

static bool wants_run(const struct race *race, const struct heat *heat,
                      size_t index, size_t rival)
{
    if (must_wait(race, heat, index) || must_wait(race, heat, rival))
        return false;
    bool refining = is_being_refined(race, heat, index) &&
                    is_being_refined(race, heat, rival);
    size_t best = best_of(heat);
    refining |= (index == best || rival == best) &&
                is_rough(race, heat, index == best ? rival : index);
    return (refining || heat_wants_interleaving(heat, index, rival)) &&
           may_interleave(race, heat, index, rival);
}

static enum round_kind turns_for(struct pairing pairing)
{
    return pairing.gap == GAP_NEEDS_CHECK ? ROUND_IN_SHORT_TURNS
                                          : ROUND_IN_TURNS;
}

static void choose_pair(struct round *next, enum round_kind kind,
                        const struct heat *heat, size_t index, size_t rival)
{
    *next = (struct round){kind, next->cases, 2};
    next->cases[0] = heat->indices[LESSER(index, rival)];
    next->cases[1] = heat->indices[GREATER(index, rival)];
}

/* Whether a pair has had its runs in turns since its last whole round. */
static bool needs_guard(const struct race *race, const struct heat *heat,
                        size_t index, size_t other)
{
    const struct bench_case *holder = heat->cases[LESSER(index, other)],
                            *rival = heat->cases[GREATER(index, other)];
    bool is_early = race->question->rounds < WINNER_ROUNDS &&
                    heat_leads(heat, index) && heat_leads(heat, other) &&
                    !holder->command && !race->interleaving.asked_for;
    int runs = 0;
    for (const struct interleaving *at = holder->interleavings;
         at < END_OF(holder->interleavings, holder->interleaving_count); at++)
        for (size_t i = 0;
             text_equal(at->rival, rival->label) && i < at->run_count; i++)
            runs += at->runs[i].round == case_last_round(holder);
    return runs >= (is_early ? EARLY_RUNS_PER_ROUND : LATE_RUNS_PER_ROUND);
}

static bool choose_turns(const struct race *race, const struct heat *heat,
                         struct round *next)
{
    for (size_t i = 0; race->interleaving.on && i < heat->count; i++) {
        for (size_t j = i + 1; j < heat->count; j++) {
            if (!wants_run(race, heat, i, j) || needs_guard(race, heat, i, j))
                continue;
            choose_pair(next, turns_for(heat_pairing(heat, i, j)), heat, i, j);
            return true;
        }
    }
    return false;
}

/* A suite is ranked by each case's ratio to the one that is best over all, and
 * one ratio from whole rounds would make most of that ranking's error. */
static bool choose_turns_for_ranking(struct race *race, struct round *next)
{
    size_t best = race->overall_best =
        heats_overall_best(race->heats, race->heat_count, race->overall_best);
    for (struct heat *heat = race->heats; heat < race->heats + race->heat_count;
         heat++) {
        for (size_t i = 0; best < heat->count && i < heat->count; i++) {
            if (i == best || !heat->cases[i]->command ||
                !may_interleave(race, heat, i, best) ||
                needs_guard(race, heat, i, best))
                continue;
            struct pairing pairing = heat_pairing(heat, i, best);
            if (pairing.interleaved || pairing.gap == GAP_NEEDS_WHOLE_ROUNDS)
                continue;
            choose_pair(next, turns_for(pairing), heat, i, best);
            race->in_turns = heat;
            return true;
        }
    }
    return false;
}

/* Benchmarks get one run each in rotation, so that time cannot end before the
 * last has had any. */
static bool choose_any_turns(struct race *race, struct round *next)
{
    if (race->heat_count > 1 && choose_turns_for_ranking(race, next))
        return true;
    size_t first =
        race->in_turns ? (size_t)(race->in_turns - race->heats) + 1 : 0;
    for (size_t i = first; i < first + race->heat_count; i++) {
        race->in_turns = &race->heats[i % race->heat_count];
        if (choose_turns(race, race->in_turns, next))
            return true;
    }
    race->in_turns = NULL;
    return false;
}

static int64_t default_limit_ns(const struct race *race)
{
    int64_t round_ns = session_elapsed_ns(race->session);
    /* A server's first round is long, since it waits for kept RSS. */
    if (race->heat_count == 1)
        return GREATER(90 * SECOND_NS,
                       (case_is_server(race->heats->cases[0]) ? 6 : 10) *
                           round_ns);
    /* A suite ends within six minutes, unless its least rounds need more. */
    return GREATER(GREATER(170 * SECOND_NS, 6 * round_ns),
                   LESSER(10 * round_ns, 350 * SECOND_NS));
}

static bool choose_round(struct question *question, struct round *next)
{
    struct race *race = question->context;
    if (question->limit_ns == 0 && question->rounds > 0)
        question->limit_ns = default_limit_ns(race);
    /* Judging takes time in proportion to the rounds so far, so a long race of
     * short forks is judged ever less often. */
    bool is_due = race->in_turns || question->rounds >= race->next_judged_round;
    if (is_due) {
        race->next_judged_round =
            question->rounds + 1 + question->rounds / CLOSELY_JUDGED_ROUNDS * 8;
        for (struct heat *heat = race->heats;
             heat < race->heats + race->heat_count; heat++)
            if (!race->in_turns || heat == race->in_turns)
                heat_judge(heat);
        name_leaders(race);
        if (choose_any_turns(race, next))
            return true;
    }
    race->is_refining |=
        question->rounds >= RACE_LEAST_ROUNDS && count_open(race) == 0;
    /* Early, so that the report can say what a program shares however soon the
     * race ends. */
    if (question->rounds == 1 && race->heat_count == 1 &&
        race->heats->count > 1 && race->interleaving.on &&
        turns_can_judge(question->turns.judged) &&
        case_is_ranked(race->heats->cases[0]))
        interleave_may_copy(race->session, race->heats->indices[0],
                            &question->turns);
    next->count = 0;
    for (const struct heat *heat = race->heats;
         heat < END_OF(race->heats, race->heat_count); heat++)
        for (size_t i = 0; i < heat->count; i++)
            if (needs_fork(race, heat, i))
                next->cases[next->count++] = heat->indices[i];
    return true;
}

enum rounds_end race_run(struct session *session, struct question *question,
                         struct interleave_choice interleaving)
{
    struct race race = race_start(session, question, interleaving);
    question->choose = choose_round;
    question->context = &race;
    enum rounds_end end = rounds_run(session, question);
    for (struct heat *heat = race.heats;
         heat < END_OF(race.heats, race.heat_count); heat++) {
        heat_judge(heat);
        size_t two[2];
        const char *obstacle =
            interleaving.asked_for && heat_best_two(heat, two)
                ? obstacle_of(&race, heat, two[0], two[1])
                : NULL;
        if (obstacle)
            result_warn(session->result, "not-interleaved",
                        "%s and %s were judged on whole forks, despite "
                        "--interleave: %s",
                        heat->cases[two[0]]->label, heat->cases[two[1]]->label,
                        obstacle);
    }
    if (end == ROUNDS_OUT_OF_TIME && count_open(&race) == 0)
        end = ROUNDS_SETTLED;
    race_release(&race);
    return end;
}

static int compare_indices(const void *left, const void *right)
{
    return ORDER(*(const size_t *)left, *(const size_t *)right);
}

/* Positions in the heat: the best by the model, and then the others by their
 * chance of being better by a gap that matters. Returns how many have such a
 * chance, counting the best. */
static size_t sort_by_promise(const struct heat *heat, size_t *order)
{
    static const double least_gap = 0.04, most_deviations = 3.5;
    const struct metric *cost = criterion_clock(
        criterion_judged(heat->session->result).cost, heat->cases, heat->count);
    struct effects effects =
        fitting_of(heat->cases, heat->count, cost, NULL).effects;
    size_t best = 0, promising = 0;
    for (size_t i = 1; i < heat->count; i++)
        if (case_failed(heat->cases[best]) ||
            (!case_failed(heat->cases[i]) &&
             effects_gap(&effects, i, best) < 0))
            best = i;
    double *deviations = memory_new(heat->count, sizeof *deviations);
    for (size_t i = 0; i < heat->count; i++) {
        if (i != best)
            deviations[i] =
                case_failed(heat->cases[i])
                    ? INFINITY
                    : (effects_gap(&effects, i, best) + least_gap) /
                          sqrt(effects_gap_variance(&effects, i, best));
        promising += deviations[i] < most_deviations;
    }
    gsl_sort_index(order, deviations, 1, heat->count);
    free(deviations);
    effects_release(&effects);
    return promising;
}

/* The likeliest challenger takes turns with the best, or else the first few run
 * a whole round. */
static bool choose_challenger(struct question *question, struct round *next)
{
    enum { MOST_IN_A_ROUND = 4 };
    const struct race *race = question->context;
    const struct heat *heat = race->heats;
    size_t *order = memory_new(heat->count, sizeof *order),
           promising = sort_by_promise(heat, order);
    next->count = LESSER(promising, MOST_IN_A_ROUND);
    for (size_t i = 0; i < next->count; i++)
        next->cases[i] = heat->indices[order[i]];
    qsort(next->cases, next->count, sizeof(size_t), compare_indices);
    if (promising > 1 && !obstacle_of(race, heat, order[0], order[1]))
        choose_pair(next, ROUND_IN_TURNS, heat, order[0], order[1]);
    free(order);
    return promising > 1;
}

void race_choose(struct session *session, size_t *cases, size_t count,
                 int64_t limit_ns, struct interleave_choice interleaving)
{
    enum { MOST_ROUNDS = 60 };
    qsort(cases, count, sizeof(size_t), compare_indices);
    struct question question = {
        cases,      count, MOST_ROUNDS, limit_ns, .choose = choose_challenger,
        .rounds = 1};
    struct race race = race_start(session, &question, interleaving);
    question.context = &race;
    rounds_run(session, &question);
    sort_by_promise(race.heats, cases);
    for (size_t i = 0; i < count; i++)
        cases[i] = race.heats->indices[cases[i]];
    race_release(&race);
}
