#include "harness/curve/curve.h"

#include "harness/analysis/findings/curves.h"
#include "harness/curve/least_heap.h"

/* Of the smallest least heap, so that all collectors get equal bytes. */
static const double multiples[] = {1.25, 1.5, 2, 2.5, 3, 4, 6};

struct points {
    size_t *indices;
    size_t count;
};

/* 0 if it has none. */
static int64_t least_bytes(const struct survey *survey,
                           const struct contender *base)
{
    const struct bench_case *least =
        heap_bounds_of(survey->session->result, base->label).least;
    return least ? least->fixed_heap_bytes : 0;
}

static int64_t in_steps(const struct survey *survey, double bytes)
{
    int64_t step_bytes =
        heap_step_bytes((int64_t)survey->benchmark->live_bytes);
    return ((int64_t)bytes + step_bytes - 1) / step_bytes * step_bytes;
}

static bool add_point(struct survey *survey, struct points *points,
                      const struct contender *base, int64_t heap_bytes)
{
    size_t index;
    bool added = heap_bytes < survey->session->settings->memory_limit_bytes &&
                 survey_add_case(survey, base, heap_bytes, STAGE_CURVE, &index);
    if (added)
        *APPEND(points->indices, points->count) = index;
    return added;
}

static void add_curve(struct survey *survey, struct points *points,
                      const struct contender *base, int64_t shared_bytes)
{
    int64_t own_bytes = least_bytes(survey, base), last_bytes = 0;
    for (size_t i = 0; own_bytes > 0 && i < COUNT_OF(multiples); i++) {
        int64_t heap_bytes =
            in_steps(survey, multiples[i] * (double)shared_bytes);
        if (heap_bytes >= own_bytes && heap_bytes > last_bytes &&
            add_point(survey, points, base, heap_bytes))
            last_bytes = heap_bytes;
    }
    /* It needs more than any of those. */
    if (own_bytes > 0 && last_bytes == 0)
        add_point(survey, points, base,
                  in_steps(survey, multiples[0] * (double)own_bytes));
}

static struct points choose_points(struct survey *survey)
{
    const struct contenders *bases = survey->bases;
    int64_t shared_bytes = INT64_MAX;
    for (size_t i = 0; i < bases->count; i++)
        if (least_bytes(survey, bases->items[i]) > 0)
            shared_bytes =
                LESSER(shared_bytes, least_bytes(survey, bases->items[i]));
    struct points points = {0};
    for (size_t i = 0; i < bases->count && !session_must_end(survey->session);
         i++) {
        if (survey_can_size(bases->items[i])) {
            add_curve(survey, &points, bases->items[i], shared_bytes);
            continue;
        }
        size_t index = session_add_case(survey->session, survey->benchmark,
                                        bases->items[i]);
        survey->session->result->cases[index].stage = STAGE_CURVE;
        *APPEND(points.indices, points.count) = index;
    }
    return points;
}

void curve_run(struct survey *survey)
{
    struct session *session = survey->session;
    session->time_limit_ns = survey->max_time_ns;
    if (!least_heap_search(survey, survey->max_time_ns / 5 * 3) &&
        !session_must_end(session))
        result_warn(
            session->result, "max-time",
            "--max-time cut the search for least heaps short; raise it");
    struct points points = choose_points(survey);
    for (size_t i = 0; !session->settings->timeout_ns && i < points.count; i++)
        session->cases[points.indices[i]].timeout_ns =
            2 * survey->longest_timeout_ns;
    session->result->complete =
        points.count == 0
            ? !session_must_end(session)
            : rounds_run(session,
                         &(struct question){
                             points.indices, points.count, survey->rounds,
                             survey->max_time_ns}) != ROUNDS_CUT_SHORT;
    free(points.indices);
}
