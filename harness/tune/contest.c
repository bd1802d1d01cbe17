#include "harness/tune/contest.h"

#include <math.h>

#include "harness/analysis/answer.h"
#include "harness/analysis/figures.h"

/* Shares of the time allowed, by which each step must have ended. */
#define DUEL_SHARE 0.66
#define RACE_SHARE 0.82

/* Noise seldom makes one fork take this many times as long as another. */
#define PLAUSIBLE_RATIO 2.0

/* About three deviations of one interleaved run. */
#define CLEAR_LOG_GAP 0.1

enum {
    MOST_DUELLISTS = 12,
    MOST_RACERS = 8,
    MOST_DUEL_RUNS = 3,
    MOST_STAGE_ROUNDS = 8
};

struct contender {
    struct candidate *candidate;
    double log_cost;
};

struct lineup {
    struct contender *items;
    size_t count;
};

static void lineup_add(struct lineup *lineup, struct candidate *candidate)
{
    *APPEND(lineup->items, lineup->count) = (struct contender){candidate};
}

static int compare_contenders(const void *left, const void *right)
{
    return ORDER(((const struct contender *)left)->log_cost,
                 ((const struct contender *)right)->log_cost);
}

/* The caller frees the list. */
static const struct bench_case **cases_of(const struct tuner *tuner,
                                          const struct lineup *lineup)
{
    const struct bench_case **cases =
        memory_new(lineup->count, sizeof(struct bench_case *));
    for (size_t i = 0; i < lineup->count; i++)
        cases[i] = tuner_case(tuner, lineup->items[i].candidate);
    return cases;
}

static double mean_log_cost(const struct bench_case *bench,
                            const struct metric *time, int64_t after_round)
{
    double sum = 0, count = 0;
    for (size_t i = 0; i < bench->fork_count; i++) {
        if (bench->forks[i].round > after_round) {
            sum += log(metric_value(time, &bench->forks[i]));
            count++;
        }
    }
    return count > 0 ? sum / count : INFINITY;
}

/* Drops those that do not fit, and sorts the rest by their later rounds. */
static void sort_fitting(const struct tuner *tuner, struct lineup *lineup,
                         int64_t after_round)
{
    size_t kept = 0;
    for (size_t i = 0; i < lineup->count; i++)
        if (lineup->items[i].candidate->eligible &&
            tuner_fits(tuner, lineup->items[i].candidate))
            lineup->items[kept++] = lineup->items[i];
    lineup->count = kept;

    const struct bench_case **cases = cases_of(tuner, lineup);
    const struct metric *time =
        pairing_time_metric(cases, kept, tuner_cost(tuner));
    for (size_t i = 0; i < kept; i++)
        lineup->items[i].log_cost = mean_log_cost(cases[i], time, after_round);
    free(cases);
    if (kept > 1)
        qsort(lineup->items, kept, sizeof *lineup->items, compare_contenders);
}

/* ln(challenger / champion), or NaN if they could not be interleaved. Runs from
 * an earlier contest count. */
static double duel(struct tuner *tuner, const struct candidate *champion,
                   const struct candidate *challenger)
{
    struct interleave_rules rules =
        interleave_rules_for_rivals(tuner->interleaving);
    size_t pair[] = {LESSER(champion->index, challenger->index),
                     GREATER(champion->index, challenger->index)};
    const struct bench_case *cases = tuner->session->result->cases;
    for (;;) {
        const struct interleaving *runs =
            interleaving_latest(&cases[pair[0]], &cases[pair[1]]);
        if (runs && !runs->set_aside && runs->run_count > 0) {
            double *logs = interleaving_logs(runs);
            double gap = summary_of(logs, runs->run_count, 0.95).mean;
            free(logs);
            if (fabs(gap) * (double)runs->run_count > CLEAR_LOG_GAP ||
                runs->run_count >= MOST_DUEL_RUNS ||
                !tuner_has_time(tuner, DUEL_SHARE))
                return pair[0] == challenger->index ? gap : -gap;
        }
        if (interleave_obstacle(tuner->session, pair, &rules) ||
            !interleave_run(tuner->session, pair, &rules))
            return NAN;
        interleave_check(tuner->session, pair, &rules);
    }
}

static bool can_duel(const struct tuner *tuner,
                     const struct candidate *candidate)
{
    struct interleave_rules rules =
        interleave_rules_for_rivals(tuner->interleaving);
    size_t pair[] = {candidate->index, candidate->index};
    return tuner->interleaving.on &&
           !interleave_obstacle(tuner->session, pair, &rules);
}

/* Each in turn challenges the best so far. Any whose duel could not be held
 * joins `racers`. */
static struct podium hold_duels(struct tuner *tuner,
                                const struct lineup *duellists,
                                struct lineup *racers)
{
    struct podium podium = {duellists->count > 0 ? duellists->items[0].candidate
                                                 : NULL};
    double closest_gap = INFINITY;
    for (size_t i = 1;
         i < duellists->count && tuner_has_time(tuner, DUEL_SHARE); i++) {
        struct candidate *challenger = duellists->items[i].candidate;
        double gap = duel(tuner, podium.winner, challenger);
        if (isnan(gap)) {
            lineup_add(racers, challenger);
        } else if (gap < 0) {
            podium = (struct podium){challenger, podium.winner};
            closest_gap = -gap;
        } else if (gap < closest_gap) {
            podium.runner_up = challenger;
            closest_gap = gap;
        }
    }
    return podium;
}

static void run_round(struct tuner *tuner, const struct lineup *lineup)
{
    struct candidate **candidates =
        memory_new(lineup->count, sizeof(struct candidate *));
    for (size_t i = 0; i < lineup->count; i++)
        candidates[i] = lineup->items[i].candidate;
    tuner_run_round(tuner, candidates, lineup->count);
    free(candidates);
}

/* How many are not yet shown to be slower than another. */
static size_t count_leaders(const struct tuner *tuner,
                            const struct lineup *lineup)
{
    const struct bench_case **cases = cases_of(tuner, lineup);
    struct answer answer =
        answer_of(cases, lineup->count, SCHEDULE_RACE, tuner_cost(tuner),
                  tuner->session->result->confidence);
    free(answer.ranking.standings);
    free(cases);
    return answer.verdict == ANSWER_UNDECIDED ? answer.ranking.tied_count : 1;
}

/* The last share of --max-time at which a round may start, and still leave the
 * time for confirming the winner. It goes by each one's last fork. */
static double last_start_share(const struct tuner *tuner,
                               const struct lineup *lineup)
{
    int64_t round_ns = 0;
    for (size_t i = 0; i < lineup->count; i++) {
        const struct bench_case *bench =
            tuner_case(tuner, lineup->items[i].candidate);
        if (bench->fork_count > 0)
            round_ns += bench->forks[bench->fork_count - 1].elapsed_ns;
    }
    return RACE_SHARE - (double)round_ns / (double)tuner->max_time_ns;
}

/* A choice must be made in time, so each stage drops the slower half even if
 * they are not shown to be slower. Stages share the time left equally. */
static struct podium race(struct tuner *tuner, struct lineup *lineup)
{
    struct candidate *last_dropped = NULL;
    int64_t before_round = tuner->next_round;
    if (lineup->count > 1)
        tuner_has_time_or_warn(tuner, last_start_share(tuner, lineup));

    while (lineup->count > 1 &&
           tuner_has_time(tuner, last_start_share(tuner, lineup))) {
        double spent = (double)session_elapsed_ns(tuner->session) /
                       (double)tuner->max_time_ns;
        double until =
            spent + (RACE_SHARE - spent) / ceil(log2((double)lineup->count));
        size_t half = (lineup->count + 1) / 2;
        int rounds = 0;
        do
            run_round(tuner, lineup);
        while (++rounds < MOST_STAGE_ROUNDS &&
               count_leaders(tuner, lineup) > half &&
               tuner_has_time(tuner, until) &&
               tuner_has_time(tuner, last_start_share(tuner, lineup)));

        sort_fitting(tuner, lineup, before_round);
        if (lineup->count > half) {
            last_dropped = lineup->items[half].candidate;
            lineup->count = half;
        }
    }
    return (struct podium){
        lineup->count > 0 ? lineup->items[0].candidate : NULL,
        lineup->count > 1 ? lineup->items[1].candidate : last_dropped};
}

struct podium tune_contest(struct tuner *tuner)
{
    struct lineup all = {0}, duellists = {0}, racers = {0};
    for (size_t i = 0; i < tuner->candidate_count; i++)
        lineup_add(&all, tuner->candidates[i]);
    sort_fitting(tuner, &all, -1);
    for (size_t i = 0;
         i < all.count &&
         all.items[i].log_cost - all.items[0].log_cost <= log(PLAUSIBLE_RATIO);
         i++) {
        bool duels = can_duel(tuner, all.items[i].candidate);
        struct lineup *own = duels ? &duellists : &racers;
        if (own->count < (duels ? MOST_DUELLISTS : MOST_RACERS))
            lineup_add(own, all.items[i].candidate);
    }

    struct podium of_duels = hold_duels(tuner, &duellists, &racers);
    if (of_duels.winner)
        lineup_add(&racers, of_duels.winner);
    sort_fitting(tuner, &racers, -1);
    struct podium podium = race(tuner, &racers);
    if (!podium.runner_up)
        podium.runner_up = of_duels.runner_up;
    if (!podium.runner_up && all.count > 1 &&
        all.items[1].candidate != podium.winner)
        podium.runner_up = all.items[1].candidate;

    free(all.items);
    free(duellists.items);
    free(racers.items);
    return podium;
}
