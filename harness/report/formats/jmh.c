/* JMH's JSON. Its readers expect JMH's own figures, so iterations are pooled
 * here, at 99.9%, and the errors are tighter than gcbench's own. */
#include <gsl/gsl_sort_double.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "harness/base/text.h"
#include "harness/report/report.h"

#define JMH_CONFIDENCE 0.999

static const char *const percentile_keys[] = {
    "0.0",  "50.0",  "90.0",   "95.0",    "99.0",
    "99.9", "99.99", "99.999", "99.9999", "100.0"};

struct pool {
    double *values;
    size_t count;
    json_t *by_fork;
};

static json_t *number_or_nan(double value)
{
    return isfinite(value) ? json_real(value) : json_string("NaN");
}

static void pool_add(struct pool *pool, json_t *row, double value)
{
    if (!isfinite(value))
        return;
    *APPEND(pool->values, pool->count) = value;
    json_array_append_new(row, json_real(value));
}

static struct pool pool_values(const struct bench_case *bench,
                               const struct metric *metric, double factor)
{
    struct pool pool = {.by_fork = json_array()};
    for (const struct fork *fork = bench->forks;
         fork < END_OF(bench->forks, bench->fork_count); fork++) {
        if (fork->status != STATUS_OK)
            continue;
        json_t *row = json_array();
        if (metric->of_fork)
            pool_add(&pool, row, factor * metric_value(metric, fork));
        for (size_t i = 0; metric->of_iteration && i < fork->iteration_count;
             i++)
            if (!fork->iterations[i].warmup)
                pool_add(&pool, row,
                         factor * metric->of_iteration(metric,
                                                       &fork->iterations[i]));
        json_array_append_new(pool.by_fork, row);
    }
    return pool;
}

static double percentile(const double *sorted, size_t count, double percent)
{
    double place =
        fmin(fmax(percent * ((double)count + 1) / 100, 1), (double)count);
    size_t below = (size_t)place - 1, above = LESSER(below + 1, count - 1);
    return sorted[below] +
           (place - floor(place)) * (sorted[above] - sorted[below]);
}

/* NULL if the case has no such metric. */
static json_t *metric_json(const struct bench_case *bench,
                           const struct metric *metric, double factor,
                           const char *unit)
{
    struct pool pool = pool_values(bench, metric, factor);
    json_t *json = NULL;
    if (pool.count > 0) {
        struct summary summary =
            summary_of(pool.values, pool.count, JMH_CONFIDENCE);
        double error = pool.count > 2 ? summary.error : NAN;
        gsl_sort(pool.values, 1, pool.count);
        json_t *percentiles = json_object();
        for (size_t i = 0; i < COUNT_OF(percentile_keys); i++)
            json_object_set_new(
                percentiles, percentile_keys[i],
                number_or_nan(percentile(pool.values, pool.count,
                                         strtod(percentile_keys[i], NULL))));
        json = json_pack(
            "{so so s[oo] so ss sO}", "score", number_or_nan(summary.mean),
            "scoreError", number_or_nan(error), "scoreConfidence",
            number_or_nan(summary.mean - error),
            number_or_nan(summary.mean + error), "scorePercentiles",
            percentiles, "scoreUnit", unit, "rawData", pool.by_fork);
    }
    json_decref(pool.by_fork);
    free(pool.values);
    return json;
}

/* In sample mode, the raw data and the percentiles are of single allocations.
 */
static void use_histograms(json_t *primary, const struct bench_case *bench,
                           double factor)
{
    struct bucket *all = NULL;
    size_t count = 0;
    json_t *by_fork = json_array();
    for (const struct fork *fork = bench->forks;
         fork < END_OF(bench->forks, bench->fork_count); fork++) {
        json_t *by_iteration = json_array();
        for (const struct iteration *at = fork->iterations;
             at < END_OF(fork->iterations, fork->iteration_count); at++) {
            if (at->warmup)
                continue;
            json_t *pairs = json_array();
            for (size_t i = 0; i < at->latency_count; i++)
                json_array_append_new(
                    pairs,
                    json_pack("[fI]", factor * (double)at->latency[i].value_ns,
                              (json_int_t)at->latency[i].count));
            json_array_append_new(by_iteration, pairs);
            buckets_merge(&all, &count, at->latency, at->latency_count);
        }
        json_array_append_new(by_fork, by_iteration);
    }
    for (size_t i = 0; i < COUNT_OF(percentile_keys); i++)
        json_object_set_new(
            json_object_get(primary, "scorePercentiles"), percentile_keys[i],
            number_or_nan(
                factor *
                buckets_quantile(all, count,
                                 strtod(percentile_keys[i], NULL) / 100)));
    json_object_del(primary, "rawData");
    json_object_set_new(primary, "rawDataHistogram", by_fork);
    free(all);
}

/* Viewers join params as "a=1 b=2", and split them again. */
static void set_param(json_t *params, const char *key, const char *value)
{
    char *safe = text_copy(value);
    for (char *at = safe; (at = strpbrk(at, "= ")); at++)
        *at = *at == '=' ? '-' : '_';
    json_object_set_new(params, key, shape_json_text(safe));
    free(safe);
}

/* Viewers know a case by its name and params alone, and so ignore "threads". */
static json_t *params_json(const struct report *report,
                           const struct bench_case *bench)
{
    json_t *params = json_object(), *value;
    set_param(params, "allocator", bench->label);
    const char *key;
    json_object_foreach (bench->params, key, value) {
        char *dumped = memory_checked(json_dumps(value, JSON_ENCODE_ANY));
        set_param(params, key,
                  json_is_string(value) ? json_string_value(value) : dumped);
        free(dumped);
    }
    if (bench->threads > 1)
        set_param(params, "threads",
                  brief_format("%" PRId64, bench->threads).text);
    if (bench->stage != STAGE_NONE)
        set_param(params, "stage", stage_names[bench->stage]);
    if (bench->source != UNKNOWN)
        set_param(params, "file", report->result->sources[bench->source].file);
    return params;
}

static void number_namesakes(json_t *all)
{
    json_t *uses = json_object(), *entry;
    size_t i;
    json_array_foreach (all, i, entry) {
        json_t *params = json_object_get(entry, "params");
        char *name =
            memory_checked(json_dumps(params, JSON_COMPACT | JSON_SORT_KEYS));
        text_append(&name, " ", "%s",
                    json_string_value(json_object_get(entry, "benchmark")));
        json_int_t use = report_count_use(uses, name);
        if (use > 1)
            set_param(params, "case",
                      brief_format("%" JSON_INTEGER_FORMAT, use).text);
        free(name);
    }
    json_decref(uses);
}

static struct brief time_label(int64_t ns)
{
    return ns > 0 ? brief_format("%.9g ms", (double)ns / (double)MS_NS)
                  : brief_format("single-shot");
}

/* Viewers take more for better only in this mode. */
static const char *jmh_mode(const struct report *report)
{
    return mode_names[report->analysis->score->higher_is_better
                          ? MODE_THRPT
                          : report->result->mode];
}

static json_t *case_json(const struct report *report,
                         const struct case_view *view, struct score_unit unit)
{
    const struct bench_case *bench = view->data;
    json_t *primary = metric_json(bench, report->analysis->score, unit.factor,
                                  unit.name.text);
    if (report->result->mode == MODE_SAMPLE)
        use_histograms(primary, bench, unit.factor);
    json_t *secondary = json_object();
    for (const struct metric *metric = NULL;
         (metric = result_next_metric(report->result, metric));)
        if (metric != report->analysis->score)
            json_object_set_new(
                secondary, metric->name,
                metric_json(bench, metric, 1, metric_unit_name(metric)));

    const struct fork *fork = case_first_fork(bench);
    int warmup = (int)(fork_first_measured(fork) - fork->iterations);
    return json_pack(
        "{ss ss+ ss sI sI si ss si si ss si so so so}", "jmhVersion",
        "gcbench " GCBENCH_VERSION, "benchmark", "gcbench.", bench->workload,
        "mode", jmh_mode(report), "threads", (json_int_t)bench->threads,
        "forks", (json_int_t)view->score.n, "warmupIterations", warmup,
        "warmupTime", time_label(bench->warmup_ns).text, "warmupBatchSize", 1,
        "measurementIterations", (int)fork->iteration_count - warmup,
        "measurementTime", time_label(bench->iteration_ns).text,
        "measurementBatchSize", 1, "params", params_json(report, bench),
        "primaryMetric", primary, "secondaryMetrics", secondary);
}

static void write_jmh(FILE *out, const struct report *report)
{
    struct score_unit unit =
        report_score_unit(report, report_export_unit(report));
    /* To JMH, a single shot is one operation. */
    if (report->analysis->score == metric_named("wall_ns"))
        unit.name = brief_format("%s/op", unit.name.text);
    json_t *all = json_array();
    for (size_t i = 0; i < report->result->case_count; i++)
        if (report->analysis->cases[i].score.n > 0)
            json_array_append_new(
                all, case_json(report, &report->analysis->cases[i], unit));
    number_namesakes(all);
    report_dump_json(out, all, JSON_INDENT(2));
}

const struct format format_jmh = {"jmh", NULL, write_jmh};
