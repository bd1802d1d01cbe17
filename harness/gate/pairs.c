#include "harness/gate/pairs.h"

#include <math.h>

#include "harness/analysis/turns.h"

/* Stands for 0 in a ratio. Collections are a mean over passes, so any real
 * count, however small, must lie well above it. */
#define NEXT_TO_NONE 1e-9
/* Sides whose peaks differ by more than this do not use the caches alike. */
#define MOST_TWIN_RSS_RATIO 1.1

struct pairs pairs_start(struct session *session,
                         const struct gate_request *request)
{
    const struct metric *first = request->criteria.items->cost;
    struct pairs pairs = {
        session,
        &request->criteria,
        request->rules,
        {.limit_ns = request->max_time_ns,
         .turns = interleave_rules_of(request->interleaving, first, true)}};
    /* What CPU time misses must be small beside the threshold. */
    pairs.question.turns.most_waiting =
        fmin(pairs.question.turns.most_waiting, request->rules.threshold / 4);
    pairs.rules.benchmarks = session->result->case_count / 2;
    pairs.rules.metrics = request->criteria.count;
    pairs.rules.may_take_turns =
        request->interleaving.on && turns_can_judge(first);
    for (size_t i = 0; i < session->result->case_count; i++)
        session->result->cases[i].schedule = SCHEDULE_PAIRS;
    session->uneven_rounds = true;
    return pairs;
}

const struct bench_case *pairs_baseline(const struct pairs *pairs,
                                        size_t benchmark)
{
    return &pairs->session->result->cases[2 * benchmark];
}

void pairs_choose(struct round *next, enum round_kind kind, size_t benchmark)
{
    *next = (struct round){kind, next->cases, 2};
    next->cases[0] = 2 * benchmark;
    next->cases[1] = 2 * benchmark + 1;
}

void pairs_whole_logs(const struct pairs *pairs, size_t benchmark, size_t index,
                      double *logs)
{
    const struct bench_case *sides = pairs_baseline(pairs, benchmark);
    for (size_t i = 0; i < pairs->criteria->count; i++) {
        struct criterion criterion = pairs->criteria->items[i];
        criterion.cost = criterion_clock(
            criterion.cost, (const struct bench_case *[]){sides, sides + 1}, 2);
        double before = criterion_value(criterion, &sides[0].forks[index]),
               after = criterion_value(criterion, &sides[1].forks[index]);
        /* A candidate that lacks the baseline's figure must not pass by that.
         */
        logs[i] =
            isnan(after) && !isnan(before)
                ? -log(NEXT_TO_NONE)
                : log(fmax(after, NEXT_TO_NONE) / fmax(before, NEXT_TO_NONE));
    }
}

/* Short turns distort the ratio of two different allocators by more than a
 * gate's threshold may be. */
static bool are_twins(const struct pairs *pairs, size_t benchmark)
{
    const struct session_case *sides = &pairs->session->cases[2 * benchmark];
    const struct allocator *baseline = sides[0].contender->allocator,
                           *candidate = sides[1].contender->allocator;
    if (baseline->spec.known->backend != candidate->spec.known->backend)
        return false;
    if (baseline->family && candidate->family &&
        !text_equal(baseline->family, candidate->family))
        return false;
    const struct bench_case *cases = pairs_baseline(pairs, benchmark);
    double rss_ratio = ratio_of_cases(&cases[0], &cases[1],
                                      metric_named("peak_rss_bytes"), 0.95)
                           .value;
    return fabs(log(rss_ratio)) <= log(MOST_TWIN_RSS_RATIO);
}

bool pairs_can_interleave(const struct pairs *pairs, size_t benchmark)
{
    return pairs->rules.may_take_turns && are_twins(pairs, benchmark) &&
           !interleave_obstacle(pairs->session,
                                (size_t[]){2 * benchmark, 2 * benchmark + 1}, 2,
                                &pairs->question.turns);
}

const struct interleaving *pairs_turns(const struct pairs *pairs,
                                       size_t benchmark)
{
    const struct bench_case *sides = pairs_baseline(pairs, benchmark);
    const struct interleaving *runs = interleaving_latest(sides, sides + 1);
    return runs && !runs->set_aside && are_twins(pairs, benchmark) ? runs
                                                                   : NULL;
}
