#include "harness/memory/remedy.h"

#include <gsl/gsl_sort_double.h>
#include <math.h>

#include "harness/analysis/answer.h"
#include "harness/run/race.h"

enum { LEAST_ROUNDS = 2, MOST_ROUNDS = 12 };

static double mean_of(const struct bench_case *bench, const char *metric)
{
    return summary_of_case(bench, metric_named(metric), 0.95).mean;
}

/* What a change's cost in time is read from. */
struct time_measure {
    const struct metric *metric;
    double share; /* Of the run that it accounts for; NaN if none will do. */
};

/* The time of a program that was stopped is only the time that it was given. If
 * it mostly waits, the CPU time that it adds stands in, as a share of the run.
 * For a busy program that was stopped, the slowdown is unknown. */
static struct time_measure time_measure_of(const struct trials *trials,
                                           const struct bench_case *today)
{
    double wall_ns = mean_of(today, "wall_ns"),
           cpu_share = mean_of(today, "cpu_ns") / wall_ns;
    return wall_ns < (double)trials->benchmark->stop_after_ns
               ? (struct time_measure){metric_named("wall_ns"), 1}
               : (struct time_measure){metric_named("cpu_ns"),
                                       cpu_share < 0.8 ? cpu_share : NAN};
}

static struct ratio time_ratio(const struct trials *trials,
                               const struct bench_case *today,
                               const struct bench_case *tried)
{
    struct time_measure measure = time_measure_of(trials, today);
    struct ratio ratio = answer_of_pair(tried, today, measure.metric,
                                        trials->session->result->confidence);
    return (struct ratio){1 + (ratio.value - 1) * measure.share,
                          1 + (ratio.low - 1) * measure.share,
                          1 + (ratio.high - 1) * measure.share, ratio.pairs};
}

static bool saves_enough(const struct bench_case *today,
                         const struct bench_case *tried)
{
    return trials_rss_bytes(tried) <=
           REMEDY_MOST_SHARE * mean_of(today, "typical_rss_bytes");
}

/* NULL unless it holds up. If the first rounds show that it saves memory, it
 * races until its time is shown to be within the limit or beyond it. */
static struct remedy *confirm(const struct trials *trials, size_t trial,
                              int64_t limit_ns,
                              struct interleave_choice interleaving)
{
    struct session *session = trials->session;
    struct result *result = session->result;
    size_t pair[2];
    for (size_t side = 0; side < 2; side++) {
        pair[side] = session_add_case(
            session, trials->benchmark,
            session->cases[side ? trial : trials->first_case].contender);
        result->cases[pair[side]].stage = STAGE_CONFIRM;
    }
    struct bench_case *today = &result->cases[pair[0]],
                      *tried = &result->cases[pair[1]];
    struct question question = {pair, 2, LEAST_ROUNDS, limit_ns, LEAST_ROUNDS};
    bool has_run = rounds_run(session, &question) != ROUNDS_CUT_SHORT;
    struct time_measure measure = time_measure_of(trials, today);
    /* The clock that stops a program would run on in the other's turns. */
    interleaving.on &= measure.share == 1;
    interleaving.asked_for &= interleaving.on;
    question.most_rounds = MOST_ROUNDS;
    if (has_run && saves_enough(today, tried) && measure.share > 0)
        has_run = race_run(session, &question,
                           (struct race_terms){interleaving, measure.metric,
                                               1 + result->max_slowdown /
                                                       measure.share}) !=
                  ROUNDS_CUT_SHORT;
    struct ratio time = time_ratio(trials, today, tried);
    double today_bytes = mean_of(today, "typical_rss_bytes");
    if (!has_run || !saves_enough(today, tried) ||
        time.value > 1 + result->max_slowdown) {
        today->stage = tried->stage = STAGE_TRIAL;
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
    double slowdown = time_ratio(trials, today, tried).value - 1 -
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
