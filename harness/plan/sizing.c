#include "harness/plan/sizing.h"

#include <inttypes.h>
#include <strings.h>

#include "harness/base/fingerprint.h"

/* --live=auto takes this part of the memory: a collector may need three times
 * its live data, and the rest of the system needs room too. */
enum { AUTO_LIVE_DIVISOR = 16, FITTING_LIVE_DIVISOR = 4 };
#define AUTO_LIVE_MAX_BYTES (256 * MIB)
#define COLLECTOR_MULTIPLE                                                     \
    1.4 /* About the least heap that has been seen to work. */
#define PROCESS_BYTES (6 * MIB) /* A worker, and the driver beside it. */
#define MIN_LIVE_BYTES (64 * KIB)

static const struct param threads_param = {
    .name = "threads", .min = 1, .max = MAX_THREADS};
static const struct param live_param = {.name = "live",
                                        .type = PARAM_BYTES,
                                        .min = MIN_LIVE_BYTES,
                                        .max = 1024 * GIB};

static bool parse_flag(const struct param *param, const char *text,
                       uint64_t *value, struct error *err)
{
    return param_parse(param, text, value, err) ||
           error_prefix(err, "--%s: ", param->name);
}

/* Sets each parameter that `values` names. */
static bool apply_values(struct benchmark *benchmark,
                         const struct words *values, struct error *err)
{
    for (const struct param *param = benchmark->workload->params; param->name;
         param++) {
        const char *text = words_value(values, param->name);
        uint64_t value;
        if (text && !parse_flag(param, text, &value, err))
            return false;
        if (text)
            param_set(param, &benchmark->config, value);
    }
    return true;
}

static bool apply_defaults(struct benchmark *benchmark, const char *preset_name,
                           struct error *err)
{
    struct words values = {0}, names = {0};
    const struct preset *presets = benchmark->workload->presets;
    for (size_t i = 0; presets && presets[i].name; i++)
        words_add(&names, "%s", presets[i].name);
    uint64_t index = 0;
    bool ok = !preset_name ||
              units_parse_choice(preset_name, (const char *const *)names.items,
                                 &index, err) ||
              error_prefix(err, "--preset: ");
    if (presets)
        words_split(&values, presets[index].values, " ");
    if (presets && preset_name)
        json_object_set_new(benchmark->chosen, "preset",
                            json_string(presets[index].name));
    for (const struct param *param = benchmark->workload->params; param->name;
         param++)
        if (!words_value(&values, param->name))
            words_add(&values, "%s=%s", param->name, param->fallback);
    ok = ok && apply_values(benchmark, &values, err);
    words_free(&values);
    words_free(&names);
    return ok;
}

static uint64_t power_of_two_within(uint64_t bytes)
{
    return UINT64_C(1) << (63 -
                           __builtin_clzll(GREATER(bytes, MIN_LIVE_BYTES)));
}

/* One size for a whole sweep over threads, or its cases would not compare. */
static uint64_t auto_live_bytes(const struct plan_request *request)
{
    const struct axis *threads = plan_request_axis(request, "threads");
    uint64_t most = 1, count;
    struct error reported_later;
    for (size_t i = 0; threads && i < threads->values.count; i++)
        if (units_parse_count(threads->values.items[i], &count,
                              &reported_later))
            most = GREATER(most, count);
    return power_of_two_within(
        LESSER(request->available_bytes / AUTO_LIVE_DIVISOR / most,
               AUTO_LIVE_MAX_BYTES));
}

static bool apply_live(struct benchmark *benchmark, const struct words *choices,
                       const struct plan_request *request, struct error *err)
{
    const char *text = words_value(choices, "live");
    if (!text)
        return true;
    uint64_t live_bytes = auto_live_bytes(request);
    if (strcasecmp(text, "auto") != 0 &&
        !parse_flag(&live_param, text, &live_bytes, err))
        return false;
    json_object_set_new(benchmark->chosen, "live",
                        json_string(units_exact_bytes(live_bytes).text));

    struct workload_config asked = benchmark->config;
    benchmark->workload->scale(&benchmark->config, live_bytes);
    for (const struct param *param = benchmark->workload->params; param->name;
         param++) {
        /* A time is no size, so the user's own stands. */
        if (param->type == PARAM_TIME && words_value(choices, param->name))
            param_set(param, &benchmark->config, param_get(param, &asked));
        uint64_t value = param_get(param, &benchmark->config);
        if (words_value(choices, param->name) &&
            value != param_get(param, &asked))
            return error_set(
                err, "--live=%s sets --%s=%s for %s; drop one of the two", text,
                param->name, param_show(param, value).text,
                benchmark->workload->name);
        if (!param_check(param, value, err))
            return error_prefix(err, "--live=%s is beyond %s, whose --%s of ",
                                text, benchmark->workload->name, param->name);
    }
    return true;
}

static void choose_iterations(struct benchmark *benchmark,
                              const struct plan_request *request)
{
    enum { STEADY_WARMUP = 1, STEADY_ITERATIONS = 3 };
    benchmark->is_cold = request->single_shot;
    benchmark->warmup = request->single_shot ? 0 : benchmark->workload->warmup;
    benchmark->iterations =
        request->single_shot ? 1 : benchmark->workload->iterations;
    if (request->mode != MODE_SS || request->warmup_ns != UNKNOWN)
        benchmark->warmup = GREATER(benchmark->warmup, STEADY_WARMUP);
    if (request->mode == MODE_AVGT || request->mode == MODE_THRPT)
        benchmark->iterations =
            GREATER(benchmark->iterations, STEADY_ITERATIONS);
    if (request->warmup != UNKNOWN)
        benchmark->warmup = (uint64_t)request->warmup;
    if (request->iterations != UNKNOWN)
        benchmark->iterations = (uint64_t)request->iterations;
    benchmark->iteration_ns = (uint64_t)GREATER(request->iteration_ns, 0);
    benchmark->warmup_ns = request->warmup_ns == UNKNOWN
                               ? benchmark->iteration_ns
                               : (uint64_t)request->warmup_ns;
}

static void record_params(struct benchmark *benchmark,
                          const struct words *choices)
{
    for (const struct param *param = benchmark->workload->params; param->name;
         param++) {
        uint64_t value = param_get(param, &benchmark->config);
        json_object_set_new(
            benchmark->params, param->name,
            param->type == PARAM_CHOICE   ? json_string(param->choices[value])
            : param->type == PARAM_SWITCH ? json_boolean(value)
                                          : json_integer((json_int_t)value));
        if (words_value(choices, param->name))
            json_object_set_new(benchmark->chosen, param->name,
                                json_string(param_show(param, value).text));
    }
}

/* What a trace has in place of parameters. */
static void record_trace(struct benchmark *benchmark,
                         const struct plan_request *request)
{
    const struct trace *header = &request->trace->header;
    uint64_t table_bytes = header->block_count * sizeof(void *);
    benchmark->trace = request->trace;
    benchmark->inputs =
        json_pack("{ss}", "trace", digest_show(request->trace->digest).text);
    benchmark->trace_bytes =
        (int64_t)(header->bytes + benchmark->threads * table_bytes);
    json_object_set_new(benchmark->chosen, "trace",
                        shape_json_text(text_file_name(request->trace_name)));
    json_object_update(benchmark->params, benchmark->chosen);
    json_object_set_new(benchmark->params, "events",
                        json_integer(benchmark->trace->record.events));
}

static uint64_t total_threads(const struct benchmark *benchmark)
{
    return benchmark->threads *
           workload_team_threads(benchmark->workload, &benchmark->config);
}

static uint64_t team_live_bytes(const struct benchmark *benchmark)
{
    if (benchmark->trace)
        return benchmark->trace->header.peak_live_bytes;
    return benchmark->workload->peak_live_bytes(
        &benchmark->config, benchmark->warmup + benchmark->iterations);
}

static struct brief fitting_live(const struct benchmark *benchmark,
                                 uint64_t available_bytes)
{
    return units_exact_bytes(power_of_two_within(
        available_bytes / FITTING_LIVE_DIVISOR / benchmark->threads));
}

bool sizing_check_collector_room(const struct benchmark *benchmark,
                                 uint64_t available_bytes, struct error *err)
{
    double needed_bytes =
        COLLECTOR_MULTIPLE * (double)benchmark->live_bytes + PROCESS_BYTES;
    return needed_bytes <= (double)available_bytes ||
           error_set(
               err,
               "%s would keep %s alive, for which a collector needs about %s, "
               "but only %s of memory is available; --live=%s would fit",
               benchmark->name, units_bytes((double)benchmark->live_bytes).text,
               units_bytes(needed_bytes).text,
               units_bytes((double)available_bytes).text,
               fitting_live(benchmark, available_bytes).text);
}

static bool check_limits(struct benchmark *benchmark,
                         const struct plan_request *request, struct error *err)
{
    const struct workload *workload = benchmark->workload;
    if (total_threads(benchmark) > MAX_THREADS)
        return error_set(
            err, "%s would run %" PRIu64 " threads, and the limit is 1,024",
            workload->name, total_threads(benchmark));
    double live_bytes =
        (double)benchmark->threads * (double)team_live_bytes(benchmark);
    if (benchmark->trace && live_bytes + (double)benchmark->trace_bytes >
                                (double)request->available_bytes)
        return error_set(
            err,
            "the trace needs %s, but only %s of memory is available; replay a "
            "shorter one",
            units_bytes(live_bytes + (double)benchmark->trace_bytes).text,
            units_bytes((double)request->available_bytes).text);
    if (live_bytes > (double)request->available_bytes)
        return error_set(
            err,
            "%s would keep %s alive, but only %s of memory is available; "
            "--live=%s would fit",
            workload->name, units_bytes(live_bytes).text,
            units_bytes((double)request->available_bytes).text,
            fitting_live(benchmark, request->available_bytes).text);
    benchmark->live_bytes = (uint64_t)live_bytes;
    return true;
}

bool sizing_make_benchmark(struct benchmark *benchmark,
                           const struct workload *workload,
                           const struct words *choices,
                           const struct plan_request *request,
                           struct error *err)
{
    *benchmark = (struct benchmark){.name = workload->name,
                                    .revision = workload->revision,
                                    .workload = workload,
                                    .threads = 1,
                                    .params = json_object(),
                                    .chosen = json_object()};
    const char *threads = words_value(choices, "threads");
    if ((threads &&
         !parse_flag(&threads_param, threads, &benchmark->threads, err)) ||
        !apply_defaults(benchmark, words_value(choices, "preset"), err) ||
        !apply_values(benchmark, choices, err) ||
        !apply_live(benchmark, choices, request, err) ||
        (workload->check && !workload->check(&benchmark->config, err)))
        return false;
    choose_iterations(benchmark, request);
    record_params(benchmark, choices);
    if (workload->replays_trace)
        record_trace(benchmark, request);
    if (workload->idle_ns)
        benchmark->idle_ns = workload->idle_ns(&benchmark->config);
    benchmark->busy_threads = workload->team_takes_turns
                                  ? benchmark->threads
                                  : total_threads(benchmark);
    return check_limits(benchmark, request, err);
}
