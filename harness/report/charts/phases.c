/* Phases of one name make a curve over their depth, or their blocks' size. */
#include <inttypes.h>
#include <math.h>

#include "harness/report/charts/charts.h"

static int64_t position(const struct phase_sample *phase)
{
    return phase->depth != UNKNOWN ? phase->depth : phase->size_bytes;
}

static bool is_on_curve(const struct phase_sample *phase, const char *name)
{
    return text_equal(phase->name, name) && position(phase) != UNKNOWN;
}

/* Whether `index` is the first of two or more phases on one curve. */
static bool starts_curve(const struct iteration *model, size_t index)
{
    const char *name = model->phases[index].name;
    for (size_t i = index; i-- > 0;)
        if (is_on_curve(&model->phases[i], name))
            return false;
    for (size_t i = index + 1; i < model->phase_count; i++)
        if (is_on_curve(&model->phases[i], name))
            return is_on_curve(&model->phases[index], name);
    return false;
}

/* Gives the longest time on the curve. */
static double fill_chart(struct chart *chart,
                         const struct benchmark_view *benchmark,
                         const struct iteration *model, const char *name)
{
    double longest_ns = 0;
    for (size_t i = 0; i < benchmark->case_count; i++) {
        const struct case_view *view = benchmark->cases[i];
        struct series *series = chart_add_case(chart, view, SERIES_CURVE);
        for (size_t j = 0; j < model->phase_count; j++) {
            const struct phase_sample *phase = &model->phases[j];
            if (!is_on_curve(phase, name))
                continue;
            double ns = summary_of_phase(view->data, j).wall_ns;
            series_add(series, (double)position(phase), ns, NAN);
            longest_ns = fmax(longest_ns, ns);
            if (i == 0 && phase->depth != UNKNOWN)
                axis_add_tick(&chart->x, (double)phase->depth,
                              brief_format("%" PRId64, phase->depth).text);
        }
    }
    return longest_ns;
}

static void add_benchmark(struct gallery *gallery, const struct report *report,
                          const struct benchmark_view *benchmark)
{
    const struct iteration *model = benchmark_first_iteration(benchmark);
    size_t first_chart = gallery->chart_count;
    double longest_ns = 0;
    for (size_t i = 0; model && i < model->phase_count; i++) {
        if (!starts_curve(model, i))
            continue;
        const struct phase_sample *phase = &model->phases[i];
        bool by_size = phase->depth == UNKNOWN;
        struct chart chart = {
            chart_title(report, benchmark, phase->name),
            by_size
                ? (struct axis){"Block size", UNIT_BYTES, .logarithmic = true}
                : (struct axis){"Tree depth", UNIT_COUNT, .floating = true},
            {"Time", UNIT_NS, .logarithmic = by_size}};
        longest_ns =
            fmax(longest_ns, fill_chart(&chart, benchmark, model, phase->name));
        gallery_add(gallery, &chart);
    }
    /* One scale, so that the builders compare. */
    for (size_t i = first_chart; i < gallery->chart_count; i++)
        gallery->charts[i].y.reach = longest_ns;
}

void charts_phases(struct gallery *gallery, const struct report *report)
{
    for (size_t i = 0; i < report->analysis->benchmark_count; i++)
        add_benchmark(gallery, report, &report->analysis->benchmarks[i]);
}
