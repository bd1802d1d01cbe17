/* Google Benchmark's JSON, as its compare.py reads it: a repetition for each
 * fork, with every other metric as a counter. */
#include <math.h>

#include "harness/base/text.h"
#include "harness/report/report.h"

static json_t *row_json(const struct report *report,
                        const struct case_view *view, const char *name,
                        size_t index)
{
    const struct fork *fork = &view->data->forks[index];
    enum time_unit unit =
        report->style.time_unit ? report->style.time_unit : TIME_UNIT_NS;
    double time =
        metric_value(report->analysis->time, fork) / report_unit_ns(unit);
    double cpu_share = metric_value(metric_named("cpu_ns"), fork) /
                       metric_value(metric_named("wall_ns"), fork);
    json_t *row = json_pack(
        "{so so ss sI sI sI sI so so ss}", "name", shape_json_text(name),
        "run_name", shape_json_text(name), "run_type", "iteration",
        "repetitions", (json_int_t)view->score.n, "repetition_index",
        (json_int_t)index, "threads", (json_int_t)view->data->threads,
        "iterations",
        (json_int_t)(fork->iterations + fork->iteration_count -
                     fork_first_measured(fork)),
        "real_time", shape_json_real(time), "cpu_time",
        shape_json_real(time * cpu_share), "time_unit",
        time_unit_names[unit - TIME_UNIT_NS]);
    json_t *taken = json_copy(row);
    json_object_set_new(taken, "error_occurred", json_true());
    json_object_set_new(taken, "aggregate_name", json_true());
    for (const struct metric *metric = NULL;
         (metric = result_next_metric(report->result, metric));)
        json_object_set_new(
            row, report_export_name(metric, metric->name, taken).text,
            json_real(metric_value(metric, fork))); /* Not if NaN. */
    json_decref(taken);
    return row;
}

static void write_gbench(FILE *out, const struct report *report)
{
    const struct result *result = report->result;
    json_t *rows = json_array();
    struct words names = report_case_names(report);
    for (size_t i = 0; i < result->case_count; i++) {
        const struct case_view *view = &report->analysis->cases[i];
        for (size_t j = 0; view->score.n > 0 && j < view->data->fork_count; j++)
            if (view->data->forks[j].status == STATUS_OK)
                json_array_append_new(
                    rows, row_json(report, view, names.items[i], j));
    }
    words_free(&names);
    report_dump_json(out,
                     json_pack("{s{so ss sO?} so}", "context", "date",
                               shape_json_text(result->started_at),
                               "executable", "gcbench", "num_cpus",
                               json_object_get(result->machine, "cpus"),
                               "benchmarks", rows),
                     JSON_INDENT(2));
}

const struct format format_gbench = {"gbench", NULL, write_gbench};
