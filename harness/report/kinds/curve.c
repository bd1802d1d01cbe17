/* Collectors across heap sizes. */
#include "harness/analysis/findings/curves.h"
#include "harness/report/charts/charts.h"
#include "harness/report/views/views.h"

static json_t *mean_json(const struct bench_case *bench, const char *metric)
{
    return shape_json_real(
        summary_of_case(bench, metric_named(metric), 0.95).mean);
}

static json_t *point_json(const struct curve_point *point)
{
    const struct bench_case *bench = point->bench;
    double longest_ns =
        summary_of_case(bench, metric_named("pause_max_ns"), 0.95).max;
    return json_pack("{so so so so so so so so so so}", "heap_bytes",
                     shape_json_count(bench->fixed_heap_bytes), "wall_ns",
                     shape_json_real(point->wall.mean), "wall_error_ns",
                     shape_json_real(point->wall.error), "cpu_ns",
                     shape_json_real(point->cpu.mean), "cpu_error_ns",
                     shape_json_real(point->cpu.error), "overhead_wall",
                     shape_json_real(point->overhead_wall), "overhead_cpu",
                     shape_json_real(point->overhead_cpu), "collections",
                     mean_json(bench, "collections"), "pause_max_ns",
                     shape_json_real(longest_ns), "peak_rss_bytes",
                     mean_json(bench, "peak_rss_bytes"));
}

static json_t *heap_json(const struct bench_case *bench)
{
    return bench ? shape_json_count(bench->fixed_heap_bytes) : json_null();
}

static void add_curves(json_t *json, const struct report *report)
{
    struct curves curves;
    curves_init(&curves, report->result);
    json_t *list = json_array();
    for (const struct curve *curve = curves.items;
         curve < END_OF(curves.items, curves.count); curve++) {
        json_t *points = json_array();
        for (size_t i = 0; i < curve->point_count; i++)
            if (curve->points[i].wall.n > 0)
                json_array_append_new(points, point_json(&curve->points[i]));
        struct heap_bounds bounds = curve->bounds;
        json_array_append_new(
            list, json_pack("{so so so so so}", "label",
                            shape_json_text(curve->label), "min_heap_bytes",
                            heap_json(bounds.is_narrow ? bounds.least : NULL),
                            "enough_bytes", heap_json(bounds.least),
                            "too_small_bytes", heap_json(bounds.too_small),
                            "points", points));
    }
    json_object_set_new(json, "curves", list);
    curves_release(&curves);
}

static enum exit_status curve_status(const struct result *result)
{
    struct curves curves;
    curves_init(&curves, result);
    enum exit_status status =
        result_has_warning(result, "no-curve") ? EXIT_FAILED : EXIT_CLEAN;
    for (size_t i = 0; i < curves.count; i++) {
        struct heap_bounds bounds = curves.items[i].bounds;
        if (!bounds.least && !(bounds.too_small &&
                               bounds.too_small->status == STATUS_UNSUPPORTED))
            status = EXIT_FAILED;
    }
    curves_release(&curves);
    return kind_status_of_cases(result, status);
}

const struct result_kind kind_curve = {
    .command = "curve",
    .view = view_curve,
    .charts = {"curves", "Against heap size",
               "Bars are intervals. A malloc has no heap to fix, and so is one "
               "point.",
               charts_curves},
    .add_derived = add_curves,
    .exit_status = curve_status,
};
