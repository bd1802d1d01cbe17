#include "harness/curve/choice.h"

#include <math.h>

#include "harness/analysis/answer.h"
#include "harness/analysis/findings/curves.h"
#include "harness/resolve/advice.h"
#include "harness/run/race.h"

/* Nearer to its least heap, a program runs out on a slightly larger input. */
#define LEAST_HEAP_MARGIN 1.25

/* A change must save this share of RSS, unless it gains in what is judged. */
#define LEAST_SAVING 0.1

enum { LEAST_CONFIRM_ROUNDS = 3, MOST_CONFIRM_ROUNDS = 20 };

static double peak_bytes(const struct bench_case *bench)
{
    return summary_of_case(bench, metric_named("peak_rss_bytes"), 0.95).mean;
}

/* Infinity unless it may be recommended. */
static double cost_of(const struct result *result, struct criterion judged,
                      const struct bench_case *bench)
{
    const struct bench_case *least =
        bench->curve ? heap_bounds_of(result, bench->curve).least : NULL;
    bool is_tight =
        least && (double)bench->fixed_heap_bytes <
                     LEAST_HEAP_MARGIN * (double)least->fixed_heap_bytes;
    double cost = criterion_summary(judged, bench, 0.95).mean;
    return bench->stage == STAGE_CURVE && case_is_ranked(bench) && !is_tight &&
                   cost >= 0
               ? cost
               : INFINITY;
}

/* NULL if no point completed. */
static const struct contender *choose(const struct session *session)
{
    const struct result *result = session->result;
    struct criterion judged = curves_criterion(result);
    double least_cost = INFINITY, least_bytes = INFINITY;
    for (size_t i = 0; i < result->case_count; i++)
        least_cost =
            fmin(least_cost, cost_of(result, judged, &result->cases[i]));
    const struct contender *chosen = NULL;
    for (size_t i = 0; isfinite(least_cost) && i < result->case_count; i++) {
        const struct bench_case *bench = &result->cases[i];
        if (cost_of(result, judged, bench) <=
                (1 + EQUIVALENCE_MARGIN) * least_cost &&
            peak_bytes(bench) < least_bytes) {
            least_bytes = peak_bytes(bench);
            chosen = session->cases[i].contender;
        }
    }
    return chosen;
}

static void recommend(struct session *session, const struct contender *chosen)
{
    struct recommendation *recommendation = session->result->recommendation =
        shape_new(&recommendation_shape);
    recommendation->spec = text_copy(contender_spec(chosen)->public_text);
    recommendation->peak_rss_bytes = 0;
    for (size_t i = 0; i < session->result->case_count; i++)
        if (session->cases[i].contender == chosen)
            recommendation->peak_rss_bytes = (int64_t)fmax(
                (double)recommendation->peak_rss_bytes,
                summary_of_case(&session->result->cases[i],
                                metric_named("peak_rss_bytes"), 0.95)
                    .max);
    advice_fill(recommendation, chosen->allocator, 0,
                session->settings->available_bytes);
}

static bool does_better(const struct bench_case *tried,
                        const struct bench_case *today, struct ratio speedup)
{
    bool is_leaner = peak_bytes(tried) < (1 - LEAST_SAVING) * peak_bytes(today);
    return case_is_ranked(tried) &&
           (case_failed(today) || speedup.low > 1 ||
            (is_leaner && !(speedup.value < 1 / (1 + CLOSE_MARGIN))));
}

void choice_recommend(struct survey *survey)
{
    struct session *session = survey->session;
    struct result *result = session->result;
    const struct contender *chosen = choose(session);
    if (chosen == survey->today)
        recommend(session, chosen);
    if (!chosen || chosen == survey->today)
        return;
    size_t pair[] = {survey_add_as_given(survey, chosen, STAGE_CONFIRM),
                     survey_add_as_given(survey, survey->today, STAGE_CONFIRM)};
    struct question question = {pair, 2, LEAST_CONFIRM_ROUNDS,
                                survey->max_time_ns, LEAST_CONFIRM_ROUNDS};
    if (rounds_run(session, &question) == ROUNDS_CUT_SHORT)
        return;
    question.most_rounds = MOST_CONFIRM_ROUNDS;
    race_run(session, &question, (struct race_terms){0});
    const struct bench_case *tried = &result->cases[pair[0]],
                            *today = &result->cases[pair[1]];
    struct ratio speedup = answer_of_pair(
        today, tried, criterion_judged(result).cost, result->confidence);
    bool changes = does_better(tried, today, speedup);
    recommend(session, changes ? chosen : survey->today);
    struct recommendation *recommendation = result->recommendation;
    if (!changes) {
        recommendation->runner_up = text_copy(tried->label);
        return;
    }
    recommendation->baseline = text_copy(today->label);
    recommendation->speedup = speedup.value;
    recommendation->low = speedup.low;
    recommendation->high = speedup.high;
}
