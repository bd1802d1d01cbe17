/* Bencher Metric Format: `latency` is the time that is ranked, in ns, and
 * every other metric is a measure of its own. */
#include <math.h>

#include "harness/base/text.h"
#include "harness/report/report.h"

static void add_measure(json_t *measures, const char *name,
                        struct summary summary)
{
    if (!isfinite(summary.mean))
        return;
    json_t *measure = json_pack("{sf}", "value", summary.mean);
    if (isfinite(summary.error)) {
        json_object_set_new(measure, "lower_value",
                            json_real(fmax(summary.mean - summary.error, 0)));
        json_object_set_new(measure, "upper_value",
                            json_real(summary.mean + summary.error));
    }
    json_object_set_new(measures, name, measure);
}

static struct brief slug_of(const struct metric *metric, json_t *taken)
{
    struct brief slug = brief_format("%s", metric->name);
    for (char *at = slug.text; *at; at++)
        *at = *at == '_' ? '-' : *at;
    return report_export_name(metric, slug.text, taken);
}

static void write_bencher(FILE *out, const struct report *report)
{
    json_t *all = json_object();
    struct words names = report_case_names(report);
    for (size_t i = 0; i < report->result->case_count; i++) {
        const struct case_view *view = &report->analysis->cases[i];
        if (view->score.n == 0)
            continue;
        json_t *measures = json_object(),
               *taken = json_pack("{sb}", "latency", true);
        add_measure(measures, "latency",
                    report_summary(report, view, report->analysis->time));
        for (const struct metric *metric = NULL;
             (metric = result_next_metric(report->result, metric));)
            add_measure(measures, slug_of(metric, taken).text,
                        report_summary(report, view, metric));
        json_decref(taken);
        json_object_set_new(all, names.items[i], measures);
    }
    words_free(&names);
    report_dump_json(out, all, JSON_INDENT(2));
}

const struct format format_bencher = {"bencher", NULL, write_bencher};
