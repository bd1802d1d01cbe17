#include "harness/cli/workbench.h"

#include <inttypes.h>
#include <math.h>
#include <strings.h>
#include <unistd.h>

#include "harness/cli/board_link.h"
#include "harness/cli/run_options.h"
#include "harness/plan/sizing.h"
#include "harness/process/interrupt.h"
#include "harness/process/suspend.h"
#include "harness/program/load_tools.h"
#include "harness/program/score_option.h"
#include "harness/report/kinds/kind_list.h"
#include "harness/resolve/install.h"
#include "harness/run/fit.h"

static bool load_trace(struct workbench *bench, struct error *err)
{
    struct plan_request *request = &bench->options->plan;
    if (!request->trace_name)
        return true;
    char *path = install_user_file(request->trace_name);
    bool ok = trace_load(&bench->trace, path, err);
    free(path);
    request->trace = &bench->trace;
    return ok;
}

static bool read_scores(struct workbench *bench, struct error *err)
{
    for (size_t i = 0; i < bench->options->scores.count; i++)
        if (!score_option_parse(&bench->result, bench->options->scores.items[i],
                                err))
            return false;
    const struct options *options = bench->options;
    const struct load_tool *tool = load_tool_of(options->steps.load);
    /* A soak and a recording compare nothing. */
    if (tool && options->option_set & (TAKES_RUNS | FOR_MEMORY)) {
        load_tool_add_scores(tool, options->steps.load, &bench->result);
        for (size_t i = 0; i < options->plan.program_count; i++)
            options->plan.programs[i].score_count = bench->result.score_count;
        /* The time of a fixed count says the same, and can come from turns. */
        if (bench->result.scores->is_optional)
            bench->result.metric = text_copy("time");
    }
    bench->settings.scores = bench->result.scores;
    bench->settings.score_count = bench->result.score_count;
    return true;
}

static bool read_metrics(struct workbench *bench, struct error *err)
{
    const struct options *options = bench->options;
    struct criteria *judged = &bench->settings.judged;
    bench->result.mode = bench->settings.mode;
    /* A score belongs to one program of a suite, and so cannot rank. */
    if (options->suite && options->scores.count > 0 &&
        options->metrics.count == 0)
        bench->result.metric = text_copy("time");
    if (!criteria_parse(&bench->result, &options->metrics, judged, err))
        return false;
    const struct load_tool *tool = load_tool_of(options->steps.load);
    if (tool && load_tool_has_fixed_rate(tool, options->steps.load)) {
        if (!options->metrics.count ? !bench->settings.is_hooked
                                    : criteria_have(judged, "time") ||
                                          criteria_have(judged, "throughput"))
            return error_set(
                err,
                "--load: this %s keeps a set rate, so its time and throughput "
                "are "
                "the same on any malloc; drop the rate, or give --metric=cpu",
                tool->name);
    } else if (tool && load_tool_has_fixed_length(tool, options->steps.load) &&
               (criteria_have(judged, "time") || criteria_have(judged, "cpu")))
        return error_set(err,
                         "--metric: this %s runs for a set time, and does more "
                         "on a faster malloc; judge throughput or p99",
                         tool->name);
    if (judged->count == 0 || options->option_set & TAKES_JUDGING)
        return true;
    text_replace(&bench->result.metric, judged->items->name);
    return judged->count == 1 ||
           error_set(err, "--metric: %s ranks by one metric; name one",
                     options->command);
}

/* A pass that keeps a pace takes as long on any allocator. Sample mode times
 * the calls within it. */
static bool judge_by_latency(struct workbench *bench, struct error *err)
{
    const struct options *options = bench->options;
    const struct workload *paced = plan_request_paced(&options->plan);
    const struct criteria *judged = &bench->settings.judged;
    if (!paced || bench->settings.mode == MODE_SAMPLE ||
        options->option_set & FOR_SOAK)
        return true;
    if (criteria_have(judged, "time"))
        return error_set(err,
                         "--metric: %s keeps a set rate, so its time is the "
                         "same on any allocator; judge latency or cpu",
                         paced->name);
    if (judged->count > 0)
        return true;
    text_replace(&bench->result.metric, "latency");
    return options->plan.workloads.count == 1 ||
           error_set(err,
                     "%s is judged by latency, and the other workloads by "
                     "time; run it alone, or give --metric=cpu",
                     paced->name);
}

/* A utilisation has no figure in a run that is shorter than its window. */
static void fill_judged_windows(struct plan_request *request,
                                const struct criteria *judged)
{
    enum { WINDOWS = 2 };
    if (request->iteration_ns != UNKNOWN || request->program_count > 0)
        return;
    for (size_t i = 0; i < judged->count; i++) {
        const struct metric *metric = judged->items[i].shown;
        if (metric->topic == TOPIC_PAUSES && metric->unit == UNIT_SHARE)
            request->iteration_ns = GREATER(request->iteration_ns,
                                            WINDOWS * (int64_t)metric->number);
    }
}

static bool choose_interleaving(struct workbench *bench, struct error *err)
{
    const char *asked = bench->options->interleave;
    struct interleave_choice *choice = &bench->interleaving;
    *choice = (struct interleave_choice){.on = true};
    if (!asked)
        return true;

    uint64_t on = true, turn_ns = 0;
    struct error unused;
    bool is_word = strcasecmp(asked, "auto") == 0 ||
                   units_parse_switch(asked, &on, &unused);
    if (!is_word && (!units_parse_time(asked, &turn_ns, &unused) ||
                     turn_ns < MS_NS || turn_ns > SECOND_NS))
        return error_set(err,
                         "--interleave: expected auto, off, or a time from 1ms "
                         "to 1s, not '%s'",
                         asked);
    *choice = (struct interleave_choice){
        .on = on, .asked_for = on, .turn_ns = (int64_t)turn_ns};
    return true;
}

bool workbench_plan(struct workbench *bench, struct options *options,
                    struct error *err)
{
    *bench = (struct workbench){.options = options};
    result_init(&bench->result, options->command);
    suspend_catch();
    struct plan_request *request = &options->plan;
    bool has_no_size = request->workloads.count == 0 &&
                       request->axis_count == 0 && !request->trace_name &&
                       !options_name_program(options) &&
                       !(options->option_set & FOR_CHECK_MALLOC);
    if (!run_options_apply(&bench->settings, options, err) ||
        !read_scores(bench, err) || !read_metrics(bench, err) ||
        !judge_by_latency(bench, err) || !choose_interleaving(bench, err) ||
        !load_trace(bench, err))
        return false;
    fill_judged_windows(request, &bench->settings.judged);
    char *warning = has_no_size ? fit_default_size(request, &bench->settings)
                                : fit_default_rate(request, &bench->settings);
    if (warning)
        result_warn(&bench->result, "default-size", "%s", warning);
    free(warning);
    for (size_t i = 0; i < options->skipped.count; i++) {
        const char *item = options->skipped.items[i],
                   *equals = strchr(item, '=');
        result_warn(&bench->result, "skipped",
                    "%.*s is not installed, and was left out of the suite; its "
                    "package is %s",
                    (int)(equals - item), item, equals + 1);
    }
    return plan_build(&bench->plan, request, err);
}

/* With a malloc beside them the run has something to show, and so goes ahead.
 */
static bool check_room(const struct workbench *bench, struct error *err)
{
    for (size_t i = 0; i < bench->contenders.count; i++)
        if (!bench->contenders.items[i]
                 ->allocator->spec.known->backend->collects)
            return true;
    for (size_t i = 0; i < bench->plan.benchmark_count; i++)
        if (!sizing_check_collector_room(&bench->plan.benchmarks[i],
                                         bench->options->plan.available_bytes,
                                         err))
            return false;
    return true;
}

bool workbench_start_from_today(struct workbench *bench, struct error *err)
{
    struct options *options = bench->options;
    if (options->plan.program_count == 0)
        return true;
    /* This also finds the malloc that the program is linked to. */
    char *spec =
        contender_today_spec(options->plan.programs, &bench->settings, err);
    if (spec && options->specs.count == 0)
        words_add(&options->specs, "%s", spec);
    free(spec);
    return options->specs.count > 0;
}

/* The reference's latency is the machine's own noise, which rivals are held
 * against. */
static bool add_noise_floor(struct workbench *bench, struct error *err)
{
    struct contenders *all = &bench->contenders;
    if (all->count < 2 || workbench_rivals(bench) < all->count)
        return true;
    struct contender *reference =
        contender_open(catalog_reference()->name, NULL, &bench->settings, err);
    if (reference)
        *APPEND(all->items, all->count) = reference;
    return reference;
}

bool workbench_open_allocators(struct workbench *bench, bool with_reference,
                               struct error *err)
{
    struct words *specs = &bench->options->specs;
    const struct plan_request *request = &bench->options->plan;
    double benchmarks =
        request->program_count > 0 ? 1 : (double)bench->plan.benchmark_count;
    if (specs->count == 0 && bench->options->command_lines.count == 0)
        words_add(specs, "all");
    bool ok = plan_check_size(benchmarks * (double)specs->count, err);
    for (size_t i = 0; ok && i < GREATER(request->program_count, 1); i++) {
        struct program *program =
            request->program_count > 0 ? &request->programs[i] : NULL;
        struct contenders opened = {0};
        if (program && specs->count > 0 &&
            bench->options->option_set & (TAKES_ROUNDS | FOR_TUNE))
            free(contender_own_spec(program, &bench->settings));
        ok = contenders_open(&opened, specs, program, &bench->settings,
                             with_reference, err) ||
             (program && (program->label || program->name) &&
              error_prefix(err, "%s: ",
                           program->label ? program->label : program->name));
        contenders_take(&bench->contenders, &opened);
    }
    if (ok && criterion_judged(&bench->result).shown->topic == TOPIC_REQUESTS &&
        plan_request_paced(request) &&
        bench->options->option_set & (FOR_RUN | FOR_CURVE))
        ok = add_noise_floor(bench, err);
    return ok &&
           plan_check_size(benchmarks * (double)bench->contenders.count, err) &&
           check_room(bench, err);
}

static void save_if_due(struct workbench *bench)
{
    if (!outputs_save_is_due(&bench->outputs))
        return;
    const struct partial_save *partial_save = &bench->session.partial_save;
    if (partial_save->begin)
        partial_save->begin(partial_save->context);
    outputs_save(&bench->outputs, &bench->result);
    if (partial_save->end)
        partial_save->end(partial_save->context);
    bench->has_unsaved_work = false;
    bench->saved_at_ns = session_elapsed_ns(&bench->session);
}

static void on_fork(void *context)
{
    struct workbench *bench = context;
    bench->has_unsaved_work = true;
    save_if_due(bench);
}

/* Saving while a fork runs may disturb it, so that waits until there is much to
 * lose. */
static void save_during_long_fork(struct workbench *bench)
{
    const struct intake *under_way = bench->session.under_way;
    bool has_readings = under_way && under_way->fork.vitals_count > 0;
    int64_t unsaved_ns =
        session_elapsed_ns(&bench->session) - bench->saved_at_ns;
    if ((bench->has_unsaved_work || has_readings) && unsaved_ns > SECOND_NS)
        save_if_due(bench);
}

static void on_progress(void *context, const struct bench_case *running)
{
    struct workbench *bench = context;
    save_during_long_fork(bench);
    if (!progress_is_due(&bench->progress))
        return;
    char *line = progress_describe(&bench->session, running);
    if (bench->options->board_link)
        board_link_send_progress(line);
    else
        progress_draw(&bench->progress, line);
    free(line);
}

static void on_pause(void *context, const struct bench_case *running,
                     const struct pause *pause)
{
    struct workbench *bench = context;
    progress_clear(&bench->progress);
    fprintf(stderr,
            "[%s fork %zu] GC %" PRId64
            " at %.3f ms: paused %.3f ms, heap %s\n",
            running->label, running->fork_count, pause->collection,
            (double)pause->at_ns / (double)MS_NS,
            (double)pause->duration_ns / (double)MS_NS,
            units_bytes((double)pause->heap_bytes).text);
}

size_t workbench_rivals(const struct workbench *bench)
{
    size_t rivals = 0;
    for (size_t i = 0; i < bench->contenders.count; i++) {
        const struct contender *contender = bench->contenders.items[i];
        rivals += !allocator_is_reference(&contender->allocator->record) &&
                  !(contender->program && contender->program->benchmark > 0);
    }
    return rivals;
}

bool workbench_start(struct workbench *bench, double default_confidence,
                     struct error *err)
{
    const struct options *options = bench->options;
    if (!outputs_open(&bench->outputs, options, err))
        return false;

    bench->settings.compares =
        !bench->settings.is_hooked &&
        (workbench_rivals(bench) > 1 || options->option_set & FOR_TUNE);
    interrupt_defer();
    progress_init(&bench->progress, options->quiet);
    session_init(&bench->session, &real_lab, &bench->result, &bench->settings);
    conditions_start(&bench->session.conditions, &bench->result,
                     &bench->settings);
    bench->session.observer = (struct session_observer){
        bench, on_progress, on_fork, options->gc_log ? on_pause : NULL};
    bench->result.confidence =
        isnan(options->confidence) ? default_confidence : options->confidence;

    options_record(options, &bench->result);
    bench->progress.enabled |= options->board_link;
    return true;
}

void workbench_add_cases(struct workbench *bench)
{
    for (size_t i = 0; i < bench->plan.benchmark_count; i++)
        for (size_t j = 0; j < bench->contenders.count; j++)
            if (!bench->contenders.items[j]->program ||
                bench->contenders.items[j]->program->benchmark == i)
                session_add_case(&bench->session, &bench->plan.benchmarks[i],
                                 bench->contenders.items[j]);
}

int workbench_finish(struct workbench *bench, struct error *err)
{
    session_finish(&bench->session);
    progress_clear(&bench->progress);
    if (!outputs_write(&bench->outputs, &bench->result, err))
        return EXIT_FAILED;
    return (int)kind_of(&bench->result)->exit_status(&bench->result);
}

void workbench_release(struct workbench *bench)
{
    if (bench->session.result)
        session_release(&bench->session);
    result_release(&bench->result);
    outputs_release(&bench->outputs);
    contenders_release(&bench->contenders);
    plan_release(&bench->plan);
    words_free(&bench->settings.wrapper);
    if (bench->trace.fd > 0)
        close(bench->trace.fd);
}
