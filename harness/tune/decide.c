#include "harness/tune/decide.h"

#include <gsl/gsl_sort_double.h>
#include <math.h>

#include "harness/analysis/answer.h"
#include "harness/resolve/advice.h"
#include "harness/run/race.h"

/* The race ends once this share of the time limit is used. */
#define RACE_SHARE 0.7
#define SMALLEST_BUDGET_MARGIN 1.03
/* Peak RSS differs between forks by up to about this, however small the heap,
 * so a margin in proportion is not enough for a small budget. */
#define PEAK_SPREAD_BYTES (256 * KIB)
enum { LEAST_CONFIRM_ROUNDS = 4, CONFIRM_ROUNDS = 10 };

static bool held_up(const struct tuner *tuner,
                    const struct candidate *candidate,
                    const struct bench_case *bench)
{
    return bench->status == STATUS_OK &&
           tuner_peak_bytes(bench) <= tuner->budget_bytes &&
           tuner_keeps_pauses(tuner, candidate, bench);
}

static void recommend(struct tuner *tuner, const struct candidate *chosen,
                      const struct bench_case *bench,
                      const struct candidate *plain, struct ratio speedup)
{
    struct recommendation *recommendation =
        tuner->session->result->recommendation =
            shape_new(&recommendation_shape);
    recommendation->spec =
        text_copy(chosen->contender->allocator->spec.public_text);
    recommendation->peak_rss_bytes = tuner_peak_bytes(bench);
    const struct session *session = tuner->session;
    for (size_t i = 0; i < session->result->case_count; i++) {
        const struct bench_case *other = &session->result->cases[i];
        if (other->stage == STAGE_STEADY &&
            session->cases[i].contender == chosen->contender &&
            tuner_peak_bytes(other) <= tuner->budget_bytes)
            recommendation->peak_rss_bytes = GREATER(
                recommendation->peak_rss_bytes, tuner_peak_bytes(other));
    }
    if (chosen != plain) {
        recommendation->baseline =
            text_copy(plain->contender->allocator->spec.public_text);
        recommendation->speedup = speedup.value;
        recommendation->low = speedup.low;
        recommendation->high = speedup.high;
    }
    advice_fill(recommendation, chosen->contender->allocator,
                tuner->benchmark->live_bytes,
                session->settings->available_bytes);
}

/* What the winner must beat to be worth its settings: the fastest allocator
 * that fits as it was given, or else the winner's own. */
static const struct candidate *default_to_beat(struct tuner *tuner,
                                               const struct candidate *winner)
{
    const struct candidate *own = tuner_try(tuner, winner->base, ""),
                           *best = NULL;
    for (size_t i = 0; own != winner && i < tuner->bases->count; i++) {
        const struct candidate *plain =
            tuner_try(tuner, tuner->bases->items[i], "");
        if (plain && plain->eligible && tuner_fits(tuner, plain) &&
            (!best ||
             tuner_median_cost(tuner, plain) < tuner_median_cost(tuner, best)))
            best = plain;
    }
    return best ? best : own;
}

/* Returns false if the winner did not keep to the limits after all. */
static bool confirm(struct tuner *tuner, const struct candidate *winner)
{
    struct result *result = tuner->session->result;
    const struct candidate *plain = default_to_beat(tuner, winner);
    if (!plain || !tuner_stays_within_limits(tuner, winner))
        return false;
    size_t pair[2] = {tuner_add_case(tuner, winner->contender, STAGE_CONFIRM)},
           count = 1;
    if (plain != winner)
        pair[count++] = tuner_add_case(tuner, plain->contender, STAGE_CONFIRM);
    const struct bench_case *tuned = &result->cases[pair[0]],
                            *untuned = &result->cases[pair[count - 1]];

    struct question question = {pair, count, CONFIRM_ROUNDS,
                                tuner_limit_ns(tuner, 0.99),
                                LEAST_CONFIRM_ROUNDS};
    bool has_run = rounds_run(tuner->session, &question) != ROUNDS_CUT_SHORT;
    question.most_rounds = 0;
    if (has_run && held_up(tuner, winner, tuned))
        race_run(tuner->session, &question,
                 (struct race_terms){tuner->interleaving});
    if (!has_run || !held_up(tuner, winner, tuned)) {
        for (size_t i = 0; i < count; i++)
            result->cases[pair[i]].stage = STAGE_REJECTED;
        return false;
    }
    struct ratio speedup = answer_of_pair(
        untuned, tuned, criterion_judged(result).cost, result->confidence);
    /* Settings that gain nothing for sure are not worth having. */
    bool keep_default = !(speedup.low > 1) && tuner_fits(tuner, plain) &&
                        held_up(tuner, plain, untuned);
    if (keep_default && plain != winner) {
        keep_default = tuner_stays_within_limits(tuner, plain);
        /* That added a case, which may have moved the others. */
        tuned = &result->cases[pair[0]];
        untuned = &result->cases[pair[1]];
    }
    recommend(tuner, keep_default ? plain : winner,
              keep_default ? untuned : tuned, plain, speedup);
    return true;
}

/* The largest heap that fits one fork often outgrows the budget in longer ones.
 * A little less of it is then still better than the runner-up. */
static void confirm_or_shrink(struct tuner *tuner, struct candidate *winner)
{
    while (winner && !confirm(tuner, winner)) {
        winner->eligible = false;
        winner = tuner_try_smaller_heap(tuner, winner);
    }
}

static struct candidate *leanest(const struct tuner *tuner)
{
    struct candidate *best = NULL;
    for (size_t i = 0; i < tuner->candidate_count; i++) {
        struct candidate *candidate = tuner->candidates[i];
        const struct bench_case *bench = tuner_case(tuner, candidate);
        if (candidate->eligible && bench->status == STATUS_OK &&
            tuner_keeps_pauses(tuner, candidate, bench) &&
            (!best ||
             tuner_needed_bytes(tuner, candidate, bench) <
                 tuner_needed_bytes(tuner, best, tuner_case(tuner, best))))
            best = candidate;
    }
    return best;
}

static void name_smallest_budget(struct tuner *tuner)
{
    enum { LEAST_FORKS = 3 };
    struct candidate *best;
    /* One fork may have been lucky, and then another candidate is leanest. */
    while ((best = leanest(tuner)) && tuner_has_time(tuner, 1)) {
        if (tuner_case(tuner, best)->fork_count < LEAST_FORKS)
            session_run_fork(tuner->session, best->index);
        else if (tuner_has_heap_to_spare(tuner, best))
            break;
        else
            best->eligible = false;
    }
    if (!best)
        return;
    double bytes = SMALLEST_BUDGET_MARGIN *
                   (tuner_needed_bytes(tuner, best, tuner_case(tuner, best)) +
                    PEAK_SPREAD_BYTES);
    double step = bytes > 8 * MIB ? MIB : 64 * KIB;
    struct tuning *tuning = tuner->session->result->tuning;
    tuning->smallest_budget_bytes = (int64_t)(ceil(bytes / step) * step);
    tuning->smallest_spec =
        text_copy(best->contender->allocator->spec.public_text);
}

/* Sorts candidates by `figures`, in which NaN comes last. */
static void sort_by(struct candidate **candidates, double *figures,
                    size_t count)
{
    size_t *order = memory_new(count, sizeof *order);
    struct candidate **unsorted = memory_new(count, sizeof(struct candidate *));
    for (size_t i = 0; i < count; i++) {
        figures[i] = fmin(figures[i], INFINITY);
        unsorted[i] = candidates[i];
    }
    gsl_sort_index(order, figures, 1, count);
    for (size_t i = 0; i < count; i++)
        candidates[i] = unsorted[order[i]];
    free(order);
    free(unsorted);
}

/* Races the candidates that fit and have been fastest so far. Returns the
 * number of those that still fit, which are in `order`, the best first. */
static size_t race_candidates(struct tuner *tuner, struct candidate **order)
{
    struct result *result = tuner->session->result;
    double *figures = memory_new(tuner->candidate_count, sizeof *figures);
    size_t count = 0, fitting = 0, indices[MOST_IN_TURNS];
    const struct bench_case *cases[MOST_IN_TURNS];
    for (size_t i = 0; i < tuner->candidate_count; i++) {
        order[count] = tuner->candidates[i];
        figures[count] = tuner_median_cost(tuner, order[count]);
        count += order[count]->eligible && tuner_fits(tuner, order[count]);
    }
    sort_by(order, figures, count);
    count = LESSER(count, MOST_IN_TURNS);
    for (size_t i = 0; i < count; i++)
        figures[i] = (double)order[i]->index;
    sort_by(order, figures, count);
    for (size_t i = 0; i < count; i++)
        cases[i] = &result->cases[indices[i] = order[i]->index];
    if (count > 1) {
        race_run(
            tuner->session,
            &(struct question){indices, count,
                               .limit_ns = tuner_limit_ns(tuner, RACE_SHARE),
                               .rounds = 1},
            (struct race_terms){tuner->interleaving});
        struct answer answer =
            answer_of(cases, count,
                      (struct pairing_rules){criterion_judged(result).cost,
                                             result->confidence});
        for (size_t i = 0; i < count; i++)
            figures[i] = answer.ranking.standings[i].relative.value;
        free(answer.ranking.standings);
        sort_by(order, figures, count);
    }
    free(figures);
    for (size_t i = 0; i < count; i++)
        if (tuner_fits(tuner, order[i]))
            order[fitting++] = order[i];
    /* If none does, others may have been left out for them. */
    return fitting == 0 && count > 0 ? race_candidates(tuner, order) : fitting;
}

void tune_decide(struct tuner *tuner)
{
    struct result *result = tuner->session->result;
    struct candidate **order =
        memory_new(tuner->candidate_count, sizeof(struct candidate *));
    size_t count = 0;
    while (!result->recommendation && !session_must_end(tuner->session) &&
           (count = race_candidates(tuner, order)) > 0)
        confirm_or_shrink(tuner, order[0]);
    /* The winner itself, if its default was recommended in its place. */
    for (size_t i = 0; result->recommendation &&
                       !result->recommendation->runner_up && i < count;
         i++)
        if (!text_equal(contender_spec(order[i]->contender)->public_text,
                        result->recommendation->spec))
            result->recommendation->runner_up =
                text_copy(contender_spec(order[i]->contender)->public_text);
    if (!result->recommendation && !session_must_end(tuner->session))
        name_smallest_budget(tuner);
    free(order);
}
