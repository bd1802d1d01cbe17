#include "harness/report/views/phrases.h"

#include <math.h>

const char *view_best_word(const struct report *report)
{
    return criterion_is(report->analysis->judged, "time") ? "fastest" : "best";
}

struct brief view_percent(double share)
{
    return brief_format("%.6g%%", 100 * share);
}

/* As many as the interval supports, and as show which side of 1 it is on. */
static int earned_decimals(struct ratio ratio)
{
    double width = ratio.high - ratio.low;
    int decimals = width > 0 && width < 0.02 ? 3 : width >= 0.5 ? 1 : 2;
    if (ratio.value >= 10)
        decimals = ratio.value >= 100 || width >= 5 ? 0 : 1;
    while (decimals < 6 && ratio.value > 0 && ratio.value < pow(10, -decimals))
        decimals++;
    while (decimals < 3 && ratio.low > 1 && ratio.low < 1 + pow(10, -decimals))
        decimals++;
    return decimals;
}

struct brief view_rough_ratio(struct ratio ratio)
{
    return brief_format(
        "%.*f", LESSER(earned_decimals(ratio), ratio.value < 1.01 ? 3 : 2),
        ratio.value);
}

struct brief view_loss(const struct report *report, struct brief ratio)
{
    return brief_format(criterion_is(report->analysis->judged, "time")
                            ? "takes %s times as long"
                            : "is %s times worse",
                        ratio.text);
}

struct brief view_ratio(struct ratio ratio)
{
    if (!isfinite(ratio.value))
        return brief_format("%s", "");
    if (isnan(ratio.low))
        return units_number(ratio.value);
    int decimals = earned_decimals(ratio);
    /* Rounded outwards, so that the interval shown is never the tighter. */
    int high_decimals = ratio.high < 1000 ? decimals : 0;
    double scale = pow(10, decimals), high_scale = pow(10, high_decimals);
    double low = floor(ratio.low * scale + 1e-9) / scale,
           high = ceil(ratio.high * high_scale - 1e-9) / high_scale;
    return brief_format(
        "%.*f (%.*f-%s)", decimals, ratio.value, decimals, low,
        high < 1e6 ? brief_format("%.*f", high_decimals, high).text : "inf");
}

bool view_is_bounded(struct ratio ratio)
{
    static const double most_useful_span = 10;
    return !(ratio.high / ratio.low > most_useful_span);
}

struct brief view_bounded_ratio(struct ratio ratio)
{
    return !view_is_bounded(ratio) && !ratio_differs(ratio)
               ? brief_format("%.*f (too few forks)",
                              ratio.value < 0.01 || ratio.value >= 10
                                  ? earned_decimals(ratio)
                                  : 2,
                              ratio.value)
               : view_ratio(ratio);
}

const char *view_judged_name(const struct report *report)
{
    struct criterion judged = report->analysis->judged;
    static const char *const names[][2] = {
        {"cpu", "CPU time"}, {"rss", "peak RSS"}, {"kept-rss", "kept RSS"}};
    for (size_t i = 0; judged.shown->topic != TOPIC_OWN && i < COUNT_OF(names);
         i++)
        if (criterion_is(judged, names[i][0]))
            return names[i][1];
    return judged.name;
}

/* A mean of peaks that lie far apart is a figure that no fork had, and too low
 * for a budget. */
struct brief view_peak(const struct report *report,
                       const struct case_view *view)
{
    struct summary peak =
        report_summary(report, view, metric_named("peak_rss_bytes"));
    if (peak.n == 0)
        return brief_format("%s", "");
    if (peak.max <= 1.25 * peak.min || peak.max - peak.min <= (double)(2 * MIB))
        return units_bytes(round(peak.mean));
    struct brief least = units_bytes(peak.min), most = units_bytes(peak.max);
    char *unit = strchr(least.text, ' ');
    if (text_equal(unit, strchr(most.text, ' ')))
        *unit = '\0';
    return brief_format("%s-%s", least.text, most.text);
}

struct brief view_score(const struct report *report,
                        const struct case_view *view)
{
    struct score_unit unit = report->unit;
    struct brief mean = units_number(view->figure * unit.factor);
    if (!(view->score.error < view->figure) || case_raced(view->data) ||
        report->analysis->score->topic == TOPIC_REQUESTS)
        return brief_format("%s %s", mean.text, unit.name.text);
    return brief_format("%s ± %s %s", mean.text,
                        units_number(view->score.error * unit.factor).text,
                        unit.name.text);
}

char *view_benchmark_title(const struct report *report,
                           const struct benchmark_view *benchmark)
{
    char *title = report->analysis->several_workloads
                      ? text_copy(benchmark->cases[0]->data->workload)
                      : NULL;
    if (*benchmark->variant || !title)
        text_append(&title, " ", "%s", benchmark->variant);
    return title;
}

void view_variables(struct document *document, json_t *environment)
{
    char *line = NULL;
    const char *name;
    json_t *value;
    json_object_foreach (environment, name, value) {
        char *quoted_name = text_shell_quote(name),
             *quoted = text_shell_quote(
                 json_is_string(value) ? json_string_value(value) : "");
        text_append(&line, " ", "%s=%s", quoted_name, quoted);
        free(quoted_name);
        free(quoted);
    }
    if (line)
        document_add(document, BLOCK_CODE, "%s", line);
    free(line);
}

const char *view_contender_title(const struct report *report)
{
    const struct bench_case *first = report->result->cases;
    return report->result->case_count > 0 && first->command &&
                   !json_object_get(first->params, "command")
               ? "Command"
               : "Allocator";
}

void view_case_keys(struct table *table, const struct report *report)
{
    table_key(table, "Benchmark");
    table_key(table, view_contender_title(report));
    table_key(table, "File");
}

void view_case_cells(struct table *table, const struct report *report,
                     const struct case_view *view)
{
    char *title = view_benchmark_title(report, view->benchmark);
    table_text(table, title);
    table_text(table, view->data->label);
    table_text(table, view->data->source == UNKNOWN
                          ? ""
                          : report->result->sources[view->data->source].file);
    free(title);
}

struct brief view_noise(const struct noise_level *noise)
{
    return isfinite(noise->deviation)
               ? brief_format("%.1f%%", 100 * noise->deviation)
               : brief_format("-");
}
