#include "harness/run/race.h"

#include <math.h>

#include "harness/analysis/analysis.h"
#include "harness/analysis/figures.h"
#include "harness/analysis/scorecard.h"
#include "harness/process/interrupt.h"
#include "harness/run/heat.h"

#define LEAST_DEFAULT_LIMIT_NS (90 * SECOND_NS)

enum {
    LEAST_ROUNDS = 3,   /* Of every case, for its score and its memory. */
    WINNER_ROUNDS = 10, /* The winner's score is the one that is quoted. */
    /* Interleaved. The whole rounds between them are their guard. */
    EARLY_RUNS_PER_ROUND = 3,
    LATE_RUNS_PER_ROUND = 10,
    DEFAULT_ROUNDS_OF_TIME = 10,
    CLOSELY_JUDGED_ROUNDS = 128
};

struct race {
    struct session *session;
    const struct race_request *request;
    struct interleave_rules slices;
    struct heat *heats;
    size_t heat_count;
    int64_t rounds, least_rounds, limit_ns, next_judged_round;
};

static void race_init(struct race *race, struct session *session,
                      const struct race_request *request)
{
    *race = (struct race){session, request,
                          interleave_rules_for_rivals(request->interleaving),
                          .limit_ns = request->max_time_ns};
    struct result *result = session->result;
    const struct metric *cost = analysis_cost_metric(result);
    for (size_t i = 0; i < result->case_count; i++)
        result->cases[i].schedule = request->interleaving.on
                                        ? SCHEDULE_INTERLEAVED_RACE
                                        : SCHEDULE_RACE;
    for (size_t first = 0, end = 0; first < result->case_count; first = end) {
        while (end < result->case_count &&
               session->cases[end].benchmark == session->cases[first].benchmark)
            end++;
        heat_init(APPEND(race->heats, race->heat_count), session, first,
                  end - first, cost);
    }
    race->least_rounds = race->heat_count > 1 ? SCORECARD_ROUNDS : LEAST_ROUNDS;
    session->time_limit_ns = race->limit_ns;
    session->uneven_rounds = true;
}

static void race_release(struct race *race)
{
    for (size_t i = 0; i < race->heat_count; i++)
        heat_release(&race->heats[i]);
    free(race->heats);
}

/* What the last fork of a case took. */
static int64_t fork_cost_ns(const struct race *race, size_t index)
{
    const struct bench_case *bench = &race->session->result->cases[index];
    return bench->fork_count > 0
               ? bench->forks[bench->fork_count - 1].elapsed_ns
               : 0;
}

static bool has_time_for(const struct race *race, const size_t *indices,
                         size_t count)
{
    int64_t end_ns = session_elapsed_ns(race->session);
    for (size_t i = 0; i < count; i++)
        end_ns += fork_cost_ns(race, indices[i]);
    return race->rounds == 0 || end_ns <= race->limit_ns;
}

static bool may_interleave(const struct race *race, const struct heat *heat,
                           size_t index, size_t rival)
{
    size_t pair[] = {heat->first + index, heat->first + rival};
    return race->request->interleaving.on && race->rounds >= LEAST_ROUNDS &&
           !interleave_obstacle(race->session, pair, &race->slices);
}

/* Whether `index` is one of the best two, whose ratio is still too rough. */
static bool is_being_refined(const struct race *race, const struct heat *heat,
                             size_t index)
{
    size_t two[2];
    if (!race->request->interleaving.asked_for || !heat_best_two(heat, two) ||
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

static bool any_looks_tied(const struct heat *heat)
{
    for (size_t i = 0; i < heat->count; i++)
        if (looks_tied(heat, i))
            return true;
    return false;
}

static bool needs_fork(const struct race *race, const struct heat *heat,
                       size_t index)
{
    const struct bench_case *bench = heat->cases[index];
    if (case_failed(bench))
        return false;
    if (race->rounds < race->least_rounds ||
        is_being_refined(race, heat, index))
        return true;
    if (!heat_leads(heat, index))
        return looks_tied(heat, index);
    return heat_is_open(heat) || bench->fork_count < WINNER_ROUNDS ||
           any_looks_tied(heat);
}

/* Returns their number. */
static size_t list_entrants(const struct race *race, size_t *indices)
{
    size_t count = 0;
    for (const struct heat *heat = race->heats;
         heat < race->heats + race->heat_count; heat++)
        for (size_t i = 0; i < heat->count; i++)
            if (needs_fork(race, heat, i))
                indices[count++] = heat->first + i;
    return count;
}

static size_t count_open(const struct race *race)
{
    size_t open = 0;
    for (size_t i = 0; i < race->heat_count; i++)
        open += heat_is_open(&race->heats[i]);
    return open;
}

static void name_contenders(const struct race *race)
{
    char **text = &race->session->contenders;
    text_replace(text, NULL);
    if (race->heat_count > 1) {
        if (race->rounds > 0)
            *text = text_format("%zu of %zu benchmarks", count_open(race),
                                race->heat_count);
        return;
    }
    const struct heat *heat = race->heats;
    for (size_t i = 0; i < heat->count; i++)
        if (heat_leads(heat, i))
            text_append(text, ", ", "%s", heat->cases[i]->allocator.label);
}

static void check_slices(struct race *race, const struct heat *heat)
{
    for (size_t i = 0; i < heat->count; i++) {
        for (size_t j = i + 1;
             heat->cases[i]->interleaving_count > 0 && j < heat->count; j++) {
            size_t pair[] = {heat->first + i, heat->first + j};
            interleave_check(race->session, pair, &race->slices);
        }
    }
}

static bool wants_run(const struct race *race, const struct heat *heat,
                      size_t index, size_t rival)
{
    bool refining = is_being_refined(race, heat, index) &&
                    is_being_refined(race, heat, rival);
    return (refining || heat_wants_interleaving(heat, index, rival)) &&
           may_interleave(race, heat, index, rival);
}

static bool must_end(const struct race *race)
{
    if (interrupt_signal())
        return true;
    const struct result *result = race->session->result;
    for (size_t i = 0; race->request->fail_fast && i < result->case_count; i++)
        if (case_failed(&result->cases[i]))
            return true;
    return false;
}

static void interleave_pair(struct race *race, struct heat *heat, size_t index,
                            size_t rival)
{
    size_t pair[] = {heat->first + index, heat->first + rival};
    bool is_early =
        race->rounds < WINNER_ROUNDS && !race->request->interleaving.asked_for;
    int most_runs = is_early ? EARLY_RUNS_PER_ROUND : LATE_RUNS_PER_ROUND;
    for (int run = 0; run < most_runs && wants_run(race, heat, index, rival) &&
                      has_time_for(race, pair, 2) && !must_end(race);
         run++) {
        if (heat_pairing(heat, index, rival).awaits_check)
            interleave_run_shorter(race->session, pair);
        else
            interleave_run(race->session, pair, &race->slices);
        interleave_check(race->session, pair, &race->slices);
        heat_judge(heat);
        name_contenders(race);
    }
}

static void follow_round(struct race *race, struct heat *heat)
{
    check_slices(race, heat);
    heat_judge(heat);
    for (size_t i = 0; race->request->interleaving.on && i < heat->count; i++)
        for (size_t j = i + 1; j < heat->count; j++)
            interleave_pair(race, heat, i, j);
}

/* Judging takes time in proportion to the rounds so far, so a long race of
 * short forks is judged ever less often. */
static void judge_if_due(struct race *race)
{
    if (race->rounds < race->next_judged_round)
        return;
    race->next_judged_round =
        race->rounds + 1 + race->rounds / CLOSELY_JUDGED_ROUNDS * 8;
    for (size_t i = 0; i < race->heat_count; i++)
        follow_round(race, &race->heats[i]);
    name_contenders(race);
}

static void warn_of_obstacle(const struct race *race, const struct heat *heat)
{
    size_t two[2];
    if (!race->request->interleaving.asked_for || !heat_best_two(heat, two))
        return;
    size_t pair[] = {heat->first + two[0], heat->first + two[1]};
    const char *obstacle =
        interleave_obstacle(race->session, pair, &race->slices);
    if (obstacle)
        result_warn(
            race->session->result, "not-interleaved",
            "%s and %s were judged on whole forks, despite --interleave: %s",
            heat->cases[two[0]]->allocator.label,
            heat->cases[two[1]]->allocator.label, obstacle);
}

static void conclude(struct race *race)
{
    struct result *result = race->session->result;
    for (size_t i = 0; i < race->heat_count; i++) {
        check_slices(race, &race->heats[i]);
        heat_judge(&race->heats[i]);
        warn_of_obstacle(race, &race->heats[i]);
    }
    if (result->complete && count_open(race) > 0) {
        result->stopping = shape_new(&stopping_shape);
        *result->stopping =
            (struct stopping){STOP_MAX_TIME, NAN, NAN, race->rounds};
    }
}

void race_run(struct session *session, const struct race_request *request)
{
    struct race race;
    race_init(&race, session, request);
    size_t *entrants =
        memory_new(session->result->case_count, sizeof *entrants);

    while (!must_end(&race)) {
        size_t count = list_entrants(&race, entrants);
        if (count == 0 || !has_time_for(&race, entrants, count)) {
            session->result->complete = true;
            break;
        }
        if (!session_run_round(session, entrants, count, race.rounds++,
                               request->fail_fast)) {
            session->result->complete =
                race.rounds > 1 && session_is_out_of_time(session);
            break;
        }
        if (race.limit_ns == 0)
            session->time_limit_ns = race.limit_ns =
                GREATER(LEAST_DEFAULT_LIMIT_NS,
                        DEFAULT_ROUNDS_OF_TIME * session_elapsed_ns(session));
        judge_if_due(&race);
    }
    conclude(&race);
    free(entrants);
    race_release(&race);
}
