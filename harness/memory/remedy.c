#include "harness/memory/remedy.h"

#include <gsl/gsl_sort_double.h>
#include <math.h>

#include "harness/analysis/turns.h"

enum { LEAST_ROUNDS = 2, MOST_ROUNDS = 12, TURNS_PER_ROUND = 3 };

struct confirmation {
    struct session *session;
    size_t pair[2]; /* Today's case, and the remedy's. */
    bool may_interleave;
    int runs_since_round;
};

static const struct bench_case *side_of(const struct confirmation *confirmation,
                                        size_t side)
{
    return &confirmation->session->result->cases[confirmation->pair[side]];
}

static double mean_of(const struct bench_case *bench, const char *metric)
{
    return summary_of_case(bench, metric_named(metric), 0.95).mean;
}

/* The time of a program that was stopped is only the time that it was given. If
 * it mostly waits, the CPU time that it adds stands in, as a share of the run.
 * If it is busy, nothing does. */
static struct ratio time_ratio(const struct session *session,
                               const struct bench_case *today,
                               const struct bench_case *tried)
{
    double confidence = session->result->confidence,
           wall_ns = mean_of(today, "wall_ns"),
           cpu_share = mean_of(today, "cpu_ns") / wall_ns;
    if (wall_ns >= (double)session->cases[today - session->result->cases]
                       .benchmark->stop_after_ns) {
        struct ratio cpu =
            ratio_of_cases(tried, today, metric_named("cpu_ns"), confidence);
        cpu_share = cpu_share < 0.8 ? cpu_share : NAN;
        return (struct ratio){1 + (cpu.value - 1) * cpu_share,
                              1 + (cpu.low - 1) * cpu_share,
                              1 + (cpu.high - 1) * cpu_share, cpu.pairs};
    }
    const struct metric *time =
        criterion_clock(metric_named("wall_ns"),
                        (const struct bench_case *[]){today, tried}, 2);
    struct ratio whole = ratio_of_cases(tried, today, time, confidence);
    struct logs logs = turns_logs(interleaving_latest(today, tried), time);
    struct ratio turns =
        ratio_inverse(ratio_of_logs(logs.items, logs.count, confidence));
    free(logs.items);
    return turns.high / turns.low < whole.high / whole.low ? turns : whole;
}

/* It goes on until the time is shown to be within the limit or beyond it. */
static bool choose_round(struct question *question, struct round *next)
{
    struct confirmation *confirmation = question->context;
    const struct bench_case *today = side_of(confirmation, 0),
                            *tried = side_of(confirmation, 1);
    if (next->count < 2 || question->rounds < LEAST_ROUNDS)
        return next->count == 2;
    struct ratio time = time_ratio(confirmation->session, today, tried);
    double limit = 1 + confirmation->session->result->max_slowdown;
    bool takes_turns =
        confirmation->may_interleave &&
        confirmation->runs_since_round < TURNS_PER_ROUND &&
        mean_of(today, "wall_ns") <
            (double)confirmation->session->cases[confirmation->pair[0]]
                .benchmark->stop_after_ns &&
        !interleave_obstacle(confirmation->session, confirmation->pair,
                             &question->turns);
    confirmation->runs_since_round =
        takes_turns ? confirmation->runs_since_round + 1 : 0;
    next->kind = takes_turns ? ROUND_IN_TURNS : ROUND_WHOLE;
    return time.low <= limit && time.high > limit &&
           trials_rss_bytes(tried) <=
               REMEDY_MOST_SHARE * mean_of(today, "typical_rss_bytes");
}

/* NULL unless it holds up. */
static struct remedy *confirm(const struct trials *trials, size_t trial,
                              int64_t limit_ns,
                              struct interleave_choice interleaving)
{
    struct session *session = trials->session;
    struct confirmation confirmation = {session,
                                        .may_interleave = interleaving.on};
    for (size_t side = 0; side < 2; side++) {
        size_t index = confirmation.pair[side] = session_add_case(
            session, trials->benchmark,
            session->cases[side ? trial : trials->first_case].contender);
        session->result->cases[index].stage = STAGE_CONFIRM;
        session->result->cases[index].schedule = SCHEDULE_PAIRS;
    }
    struct question question = {confirmation.pair,
                                2,
                                MOST_ROUNDS,
                                limit_ns,
                                LEAST_ROUNDS,
                                .turns = interleave_rules_for_rivals(
                                    interleaving, metric_named("wall_ns")),
                                .choose = choose_round,
                                .context = &confirmation};
    bool has_run = rounds_run(session, &question) != ROUNDS_CUT_SHORT;
    const struct bench_case *today = side_of(&confirmation, 0),
                            *tried = side_of(&confirmation, 1);
    struct ratio time = time_ratio(session, today, tried);
    double today_bytes = mean_of(today, "typical_rss_bytes");
    if (!has_run ||
        !(trials_rss_bytes(tried) <= REMEDY_MOST_SHARE * today_bytes) ||
        time.value > 1 + session->result->max_slowdown) {
        session->result->cases[confirmation.pair[0]].stage =
            session->result->cases[confirmation.pair[1]].stage = STAGE_TRIAL;
        return NULL;
    }
    struct remedy *remedy = shape_new(&remedy_shape);
    *remedy = (struct remedy){text_copy(tried->allocator.spec),
                              json_incref(tried->allocator.environment),
                              llround(trials_rss_bytes(tried)),
                              llround(today_bytes),
                              time.value,
                              time.low,
                              time.high};
    return remedy;
}

/* Lower is better. A setting is less of a change than another malloc, and one
 * fork's time counts only if it is far off. */
static double merit_of(const struct trials *trials, size_t index)
{
    const struct session *session = trials->session;
    const struct bench_case *today =
                                &session->result->cases[trials->first_case],
                            *tried = &session->result->cases[index];
    const struct spec *spec = contender_spec(session->cases[index].contender);
    double slowdown = time_ratio(session, today, tried).value - 1 -
                      session->result->max_slowdown;
    if (!tried->allocator.environment ||
        trials_rss_bytes(tried) > REMEDY_MOST_SHARE * trials_rss_bytes(today) ||
        slowdown > 0.5)
        return INFINITY;
    return trials_rss_bytes(tried) *
           (spec->known == contender_spec(trials->today)->known ? 1 : 1.04) *
           (1 + 0.005 * (double)spec->settings.count) *
           (slowdown > 0.2 ? 2 : 1);
}

void remedy_find(const struct trials *trials, int64_t limit_ns,
                 struct interleave_choice interleaving)
{
    struct session *session = trials->session;
    struct result *result = session->result;
    size_t count = result->case_count - trials->first_case,
           *order = memory_new(count, sizeof *order), trimmed = 0;
    double *merits = memory_new(count, sizeof *merits);
    for (size_t i = 0; i < count; i++) {
        merits[i] = merit_of(trials, trials->first_case + i);
        if (session->cases[trials->first_case + i].contender->is_trimmed) {
            trimmed = isfinite(merits[i]) ? trials->first_case + i : 0;
            merits[i] = INFINITY;
        }
    }
    gsl_sort_index(order, merits, 1, count);
    /* Each gets half of the time that is left, and the first two get their
     * least rounds in any case. */
    for (size_t i = 0;
         !result->remedy && i < count && isfinite(merits[order[i]]) &&
         session_has_time(session, i < 2 ? INT64_MAX : limit_ns);
         i++)
        result->remedy =
            confirm(trials, trials->first_case + order[i],
                    (session_elapsed_ns(session) + limit_ns) / 2, interleaving);
    if (trimmed && !session_must_end(session) &&
        (!result->remedy ||
         trials_rss_bytes(&result->cases[trimmed]) <=
             REMEDY_MOST_SHARE * (double)result->remedy->typical_rss_bytes))
        result->trimming =
            confirm(trials, trimmed,
                    (session_elapsed_ns(session) + limit_ns) / 2, interleaving);
    free(merits);
    free(order);
}
