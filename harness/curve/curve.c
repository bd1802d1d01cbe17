#include "harness/curve/curve.h"

#include "harness/analysis/findings/curves.h"
#include "harness/curve/choice.h"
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
    bool has_today = !survey->today;
    for (size_t i = 0; i < bases->count && !session_must_end(survey->session);
         i++) {
        const struct contender *base = bases->items[i];
        const struct bench_case *look = survey_first_look(survey, base);
        bool has_run = look && look->status == STATUS_OK;
        if (survey_can_size(base))
            add_curve(survey, &points, base, shared_bytes);
        if (look ? has_run : !survey_can_size(base))
            *APPEND(points.indices, points.count) =
                survey_add_as_given(survey, base, STAGE_CURVE);
        has_today |= base == survey->today;
    }
    if (!has_today && points.count > 0)
        *APPEND(points.indices, points.count) =
            survey_add_as_given(survey, survey->today, STAGE_CURVE);
    return points;
}

int64_t curve_look_at_program(struct survey *survey)
{
    struct session *session = survey->session;
    int64_t least_ns = 0;
    for (size_t i = 0; i < survey->bases->count; i++) {
        size_t index = survey_add_as_given(survey, survey->bases->items[i],
                                           STAGE_REFERENCE);
        if (!session_run_fork(session, index))
            continue;
        int64_t run_ns = session->result->cases[index].forks->elapsed_ns;
        least_ns = least_ns ? LESSER(least_ns, run_ns) : run_ns;
    }
    return least_ns;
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
    /* The rest of the time is for confirming a program's advice. */
    int64_t limit_ns =
        survey->today ? survey->max_time_ns / 20 * 17 : survey->max_time_ns;
    session->result->complete =
        points.count == 0
            ? !session_must_end(session)
            : rounds_run(session,
                         &(struct question){points.indices, points.count,
                                            survey->rounds, limit_ns}) !=
                  ROUNDS_CUT_SHORT;
    if (survey->today && session->result->complete)
        choice_recommend(survey);
    free(points.indices);
}
