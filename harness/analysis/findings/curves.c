#include "harness/analysis/findings/curves.h"

#include <math.h>

#include "allocators/catalog.h"
#include "harness/base/text.h"

int64_t heap_step_bytes(int64_t live_bytes)
{
    /* That is a program, whose runtime may round a heap to this. */
    if (live_bytes <= 0)
        return 2 * MIB;
    return (int64_t)(live_bytes >= (int64_t)(8 * MIB) ? MIB : 256 * KIB);
}

static bool is_search_of(const struct bench_case *bench, const char *label)
{
    return bench->stage == STAGE_SEARCH && text_equal(bench->curve, label);
}

static int64_t heap_of(const struct bench_case *bench)
{
    return bench ? bench->fixed_heap_bytes : 0;
}

struct heap_bounds heap_bounds_of(const struct result *result,
                                  const char *label)
{
    struct heap_bounds bounds = {0};
    const struct bench_case *end = result->cases + result->case_count;
    for (const struct bench_case *at = result->cases; at < end; at++)
        if (is_search_of(at, label) && case_failed(at) &&
            heap_of(at) > heap_of(bounds.too_small))
            bounds.too_small = at;
    for (const struct bench_case *at = result->cases; at < end; at++)
        if (is_search_of(at, label) && at->status == STATUS_OK &&
            heap_of(at) > heap_of(bounds.too_small) &&
            (!bounds.least || heap_of(at) < heap_of(bounds.least)))
            bounds.least = at;
    if (!bounds.least)
        return bounds;
    /* An arena is used to the byte, where a collector rounds its heap. */
    enum { ARENA_DIVISOR = 4 };
    bool is_arena =
        !catalog_backend_of(bounds.least->allocator.name)->collects &&
        summary_of_case(bounds.least, metric_named("collections"), 0).n == 0;
    bounds.step_bytes = heap_step_bytes(bounds.least->predicted_live_bytes) /
                        (is_arena ? ARENA_DIVISOR : 1);
    bounds.is_narrow =
        heap_of(bounds.least) - heap_of(bounds.too_small) <= bounds.step_bytes;
    return bounds;
}

static struct curve *curve_of(struct curves *curves,
                              const struct result *result, const char *label)
{
    if (!label)
        return &curves->unsized;
    for (size_t i = 0; i < curves->count; i++)
        if (text_equal(curves->items[i].label, label))
            return &curves->items[i];
    struct curve *curve = APPEND(curves->items, curves->count);
    *curve = (struct curve){label, heap_bounds_of(result, label)};
    return curve;
}

static struct summary summarise(const struct bench_case *bench,
                                const char *metric, double confidence)
{
    if (bench->status != STATUS_OK)
        return summary_of(NULL, 0, confidence);
    return summary_of_case(bench, metric_named(metric), confidence);
}

/* Pauses are timed by the wall clock, so they take their share of any other. It
 * is of means, since the luckiest single fork would overstate every overhead.
 */
static double least_remainder(const struct result *result, const char *metric)
{
    double least = NAN;
    for (size_t i = 0; i < result->case_count; i++) {
        const struct bench_case *bench = &result->cases[i];
        double paused_share =
            fmax(summarise(bench, "gc_ns", result->confidence).mean /
                     summarise(bench, "wall_ns", result->confidence).mean,
                 0);
        double remainder = summarise(bench, metric, result->confidence).mean *
                           (1 - paused_share);
        if (bench->stage == STAGE_CURVE && !case_is_reference(bench) &&
            remainder > 0)
            least = fmin(least, remainder);
    }
    return least;
}

static const struct metric *clock_of(const struct result *result)
{
    const struct metric *clock = metric_named("own_ns"),
                        *wall = metric_named("wall_ns");
    for (const struct bench_case *at = result->cases;
         at < END_OF(result->cases, result->case_count); at++)
        if (at->stage == STAGE_CURVE && criterion_clock(wall, &at, 1) == wall)
            clock = wall;
    return clock;
}

struct criterion curves_criterion(const struct result *result)
{
    struct criterion judged = criterion_judged(result);
    if (criterion_is(judged, "time"))
        judged.shown = judged.cost = clock_of(result);
    return judged;
}

static int compare_heaps(const void *left, const void *right)
{
    return ORDER(((const struct curve_point *)left)->bench->fixed_heap_bytes,
                 ((const struct curve_point *)right)->bench->fixed_heap_bytes);
}

void curves_init(struct curves *curves, const struct result *result)
{
    *curves = (struct curves){.judged = curves_criterion(result),
                              .clock = clock_of(result)};
    double time_ns = least_remainder(result, curves->clock->name);
    double cpu_ns = least_remainder(result, "cpu_ns");
    for (size_t i = 0; i < result->case_count; i++) {
        const struct bench_case *bench = &result->cases[i];
        struct curve *curve = curve_of(curves, result, bench->curve);
        if (bench->stage != STAGE_CURVE || bench->status == STATUS_INTERRUPTED)
            continue;
        struct summary wall = summarise(bench, "wall_ns", result->confidence);
        struct summary cpu = summarise(bench, "cpu_ns", result->confidence);
        struct summary time =
            summarise(bench, curves->clock->name, result->confidence);
        *APPEND(curve->points, curve->point_count) = (struct curve_point){
            bench, wall, cpu, time, time.mean / time_ns, cpu.mean / cpu_ns};
    }
    for (struct curve *curve = curves->items;
         curve < END_OF(curves->items, curves->count); curve++)
        if (curve->point_count > 1)
            qsort(curve->points, curve->point_count, sizeof *curve->points,
                  compare_heaps);
}

void curves_release(struct curves *curves)
{
    for (size_t i = 0; i < curves->count; i++)
        free(curves->items[i].points);
    free(curves->items);
    free(curves->unsized.points);
}
