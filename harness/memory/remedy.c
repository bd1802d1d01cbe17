#include "harness/memory/remedy.h"

#include <limits.h>
#include <math.h>

#include "harness/analysis/answer.h"
#include "harness/analysis/criteria.h"
#include "harness/model/machine/machine.h"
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

/* Under a load of fixed length, throughput stands for time. The time of a
 * program that was stopped is only the time that it was given. If it mostly
 * sleeps, the CPU time that it adds stands in, as a share of the run. For a
 * busy program that was stopped, the slowdown is unknown. */
static struct time_measure time_measure_of(const struct trials *trials,
                                           const struct bench_case *today)
{
    const struct metric *judged =
        criterion_judged(trials->session->result).cost;
    double wall_ns = mean_of(today, "wall_ns"),
           cpu_ns = mean_of(today, "cpu_ns");
    if (wall_ns < 0.99 * (double)trials->benchmark->stop_after_ns)
        return (struct time_measure){judged, 1};
    double awake_ns = cpu_ns + fmax(wall_ns - mean_of(today, "own_ns"), 0);
    return (struct time_measure){metric_named("cpu_ns"), awake_ns < wall_ns / 2
                                                             ? cpu_ns / wall_ns
                                                             : NAN};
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
    /* CPU time is noisier, so an estimate of it gets twice the allowance. */
    const struct metric *cpu_time = metric_named("cpu_ns");
    double limit = 1 + result->max_slowdown,
           cpu_limit = 1 + 2 * result->max_slowdown;
    if (has_run && saves_enough(today, tried) && measure.share == 1 &&
        answer_of_pair(tried, today, cpu_time, result->confidence).value >
            cpu_limit)
        has_run = race_run(session, &question,
                           (struct race_terms){interleaving, cpu_time,
                                               limit}) != ROUNDS_CUT_SHORT;
    struct ratio time = time_ratio(trials, today, tried),
                 cpu =
                     answer_of_pair(tried, today, cpu_time, result->confidence);
    if (!has_run || !saves_enough(today, tried) || !(time.value <= limit) ||
        cpu.low > limit || (measure.share == 1 && cpu.value > cpu_limit)) {
        today->stage = tried->stage = STAGE_TRIAL;
        return NULL;
    }
    const struct metric *peak = metric_named("peak_rss_bytes");
    struct remedy *remedy = shape_new(&remedy_shape);
    *remedy = (struct remedy){text_copy(tried->allocator.spec),
                              json_incref(tried->allocator.environment),
                              llround(trials_rss_bytes(tried)),
                              llround(mean_of(today, "typical_rss_bytes")),
                              time.value,
                              time.low,
                              time.high,
                              cpu.value,
                              llround(summary_of_case(tried, peak, 0).max),
                              llround(summary_of_case(today, peak, 0).max),
                              machine_usable_cpus()};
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
           pow(SETTING_MOST_SHARE, -(double)spec->settings.count) *
           (slowdown > 0.2 ? 2 : 1);
}

/* More settings beside those that cost too much will cost as much. */
static bool adds_to_rejected(const struct trials *trials, size_t index)
{
    const struct session *session = trials->session;
    const struct spec *spec = contender_spec(session->cases[index].contender);
    for (size_t i = trials->first_case; i < session->result->case_count; i++) {
        const struct spec *other = contender_spec(session->cases[i].contender);
        bool has_all = session->result->cases[i].fork_count > 1 &&
                       !session->cases[i].contender->is_trimmed &&
                       other->known == spec->known &&
                       other->settings.count >
                           contender_spec(trials->today)->settings.count;
        for (size_t j = 0; has_all && j < other->settings.count; j++) {
            const char *setting = other->settings.items[j],
                       *equals = strchr(setting, '=');
            has_all = text_equal(
                spec_setting(
                    spec, brief_format("%.*s", (int)(equals - setting), setting)
                              .text),
                equals + 1);
        }
        if (has_all)
            return true;
    }
    return false;
}

/* The trial of most merit whose contender has had no fresh forks; 0 for none.
 */
static size_t next_to_confirm(const struct trials *trials)
{
    const struct session *session = trials->session;
    size_t best = 0, count = session->result->case_count;
    double least = INFINITY;
    for (size_t i = trials->first_case; i < count; i++) {
        const struct contender *contender = session->cases[i].contender;
        size_t cases = 0;
        for (size_t j = trials->first_case; j < count; j++)
            cases += session->cases[j].contender == contender;
        if (cases == 1 && !contender->is_trimmed &&
            merit_of(trials, i) < least && !adds_to_rejected(trials, i))
            least = merit_of(trials, best = i);
    }
    return best;
}

/* Each gets half of the time that is left, and the first gets its least rounds
 * in any case. */
static void confirm_best(const struct trials *trials, int most,
                         int64_t limit_ns,
                         struct interleave_choice interleaving)
{
    struct session *session = trials->session;
    for (int i = 0;
         i < most && !session->result->remedy && next_to_confirm(trials) &&
         session_has_time(session, i == 0 ? INT64_MAX : limit_ns);
         i++)
        session->result->remedy =
            confirm(trials, next_to_confirm(trials),
                    (session_elapsed_ns(session) + limit_ns) / 2, interleaving);
}

void remedy_find(struct trials *trials, int64_t limit_ns,
                 struct interleave_choice interleaving)
{
    struct session *session = trials->session;
    struct result *result = session->result;
    if (!trials_run_likeliest(trials))
        return;
    if (isnan(time_measure_of(trials, &result->cases[trials->first_case])
                  .share)) {
        result_warn(
            result, COST_UNKNOWN_CODE,
            "the program is busy and does not end, so the cost of a change "
            "cannot be measured; give it a fixed amount of work");
        return;
    }
    size_t first = next_to_confirm(trials);
    confirm_best(trials, 1, limit_ns, interleaving);
    if (first && !result->remedy) {
        trials_run_gentler(
            trials, contender_spec(session->cases[first].contender)->known);
        confirm_best(trials, 1, limit_ns, interleaving);
    }
    size_t trimmed =
        result->remedy && trials_is_cure(
                              trials, (double)result->remedy->typical_rss_bytes)
            ? 0
            : trials_run_trimmed(trials);
    if (!result->remedy)
        trials_run_all(trials);
    confirm_best(trials, INT_MAX, limit_ns, interleaving);
    if (trimmed && isfinite(merit_of(trials, trimmed)) &&
        !session_must_end(session) &&
        (!result->remedy ||
         trials_rss_bytes(&result->cases[trimmed]) <=
             REMEDY_MOST_SHARE * (double)result->remedy->typical_rss_bytes))
        result->trimming =
            confirm(trials, trimmed,
                    (session_elapsed_ns(session) + limit_ns) / 2, interleaving);
}
