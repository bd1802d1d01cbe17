/* gcbench gate: is the candidate no worse than the baseline? */
#include <math.h>

#include "harness/analysis/criteria.h"
#include "harness/cli/workbench.h"
#include "harness/gate/calibration.h"
#include "harness/gate/verdict.h"
#include "harness/model/result_file.h"
#include "harness/resolve/install.h"

/* The last three keep passes of growth and buffers long enough to time. A
 * malloc that copies on every resize would take minutes to grow one large
 * buffer. */
#define SMALL_SUITE "live=2M idle=0 step=16 buffers=32 min-size=4K"
enum { CALIBRATION_PAIRS = 20 };

static bool read_request(struct gate_request *request,
                         const struct options *options, struct error *err)
{
    *request = (struct gate_request){
        .rules.threshold =
            isnan(options->threshold) ? DEFAULT_THRESHOLD : options->threshold,
        .rules.alpha =
            1 - (isnan(options->confidence) ? DEFAULT_VERDICT_CONFIDENCE
                                            : options->confidence),
        .rules.min_pairs = options->min_rounds,
        .rules.max_pairs =
            options->max_rounds == UNKNOWN ? INT64_MAX : options->max_rounds,
        .rules.fail_fast = options->fail_fast,
        .max_time_ns = options->max_time_ns == UNKNOWN ? GATE_USUAL_LIMIT_NS
                                                       : options->max_time_ns,
    };
    bool has_specs =
        options->baseline && (options->candidate || options->calibrate);
    bool has_commands =
        options->command_lines.count > (options->calibrate ? 0U : 1U);
    if (!has_specs &&
        (!has_commands || options->baseline || options->candidate))
        return error_set(err,
                         "gate needs --baseline=SPEC, and --candidate=SPEC or "
                         "--calibrate; or two of --command");
    if (has_specs && options->specs.count > 0)
        return error_set(err, "--alloc does not apply to gate with --baseline; "
                              "it is for two of --command");
    if (request->rules.min_pairs > request->rules.max_pairs)
        return error_set(err, "--min-rounds is above --max-rounds");
    return true;
}

static bool check_side(struct workbench *bench, const struct contender *side,
                       const char *role, const struct criteria *criteria,
                       struct error *err)
{
    const struct allocator *allocator = side->allocator;
    if (*allocator->prefix)
        result_warn_once(&bench->result, "prefixed",
                         "the %s defines %smalloc and no plain malloc: a "
                         "program can link it, but cannot preload it",
                         role, allocator->prefix);
    bool needs_collector = criteria_have(criteria, "pause") ||
                           criteria_have(criteria, "collections");
    return !needs_collector ||
           (allocator->spec.known->backend->collects && !side->program) ||
           error_set(
               err,
               "pauses and collections are judged only for a collector running "
               "a workload, and the %s is not one; use --metric=time,rss",
               role);
}

/* A side is called by its command's label, or its as=, or else its role. */
static bool open_side(struct workbench *bench, const char *spec,
                      struct program *program, const struct criteria *criteria,
                      struct error *err)
{
    const char *role = bench->contenders.count % 2 ? "candidate" : "baseline";
    struct contenders opened = {0};
    bool ok =
        contenders_open(&opened, &(struct words){(char **)&spec, spec != NULL},
                        program, &bench->settings, false, err);
    if (ok && opened.count > 1)
        ok = error_set(err, "name one allocator");
    contenders_take(&bench->contenders, &opened);
    if (!ok)
        return error_prefix(err, "--%s: ", role);
    struct contender **side =
        &bench->contenders.items[bench->contenders.count - 1];
    if (text_equal((*side)->label, contender_spec(*side)->public_text) ||
        (*role == 'c' && text_equal((*side)->label, side[-1]->label))) {
        text_replace(&(*side)->label, role);
        text_replace(&(*side)->allocator->record.label, role);
    }
    return check_side(bench, *side, role, criteria, err);
}

static void tell_apart(struct benchmark *benchmark, const char *key,
                       const char *label)
{
    json_object_set_new(benchmark->params, key, shape_json_text(label));
    json_object_set_new(benchmark->chosen, key, shape_json_text(label));
}

/* Each later command, on each allocator, is a benchmark of its own. */
static bool open_sides(struct workbench *bench, const struct criteria *criteria,
                       struct error *err)
{
    const struct options *options = bench->options;
    struct program *programs = options->plan.programs;
    for (size_t i = 0; options->suite && i < options->plan.program_count; i++)
        if (!open_side(bench, options->baseline, &programs[i], criteria, err) ||
            !open_side(bench,
                       options->calibrate ? options->baseline
                                          : options->candidate,
                       &programs[i], criteria, err))
            return error_prefix(err, "%s: ", programs[i].name);
    if (options->suite)
        return true;
    size_t candidates = options->calibrate
                            ? 1
                            : GREATER(options->plan.program_count, 2) - 1,
           specs = GREATER(options->specs.count, 1);
    for (size_t i = 1; i < candidates * specs; i++)
        plan_add_variant(&bench->plan, 0);
    for (size_t i = 0; i < candidates * specs; i++) {
        const char *shared =
            options->specs.count > 0 ? options->specs.items[i % specs] : NULL;
        const char *baseline = shared ? shared : options->baseline;
        struct program *candidate =
            options->plan.program_count > 1 && !options->calibrate
                ? &programs[1 + i / specs]
                : programs;
        if (!open_side(bench, baseline, programs, criteria, err) ||
            !open_side(bench,
                       shared || options->calibrate ? baseline
                                                    : options->candidate,
                       candidate, criteria, err))
            return false;
        if (candidates > 1)
            tell_apart(&bench->plan.benchmarks[i], "candidate",
                       candidate->label);
        if (specs > 1)
            tell_apart(&bench->plan.benchmarks[i], "alloc",
                       contender_spec(bench->contenders.items[2 * i])->label);
    }
    return true;
}

static void add_cases(struct workbench *bench)
{
    for (size_t i = 0; i < 2 * bench->plan.benchmark_count; i++)
        session_add_case(&bench->session, &bench->plan.benchmarks[i / 2],
                         bench->contenders.items[i % bench->contenders.count]);
}

static struct criteria criteria_of(const struct workbench *bench)
{
    if (bench->settings.judged.count > 0)
        return bench->settings.judged;
    return (struct criteria){{criterion_judged(&bench->result),
                              criterion_named(&bench->result, "rss")},
                             2};
}

static bool load_history(struct result *history, const char *path,
                         struct error *err)
{
    char *file = path ? install_user_file(path) : NULL;
    bool ok = !path || (result_load(history, file, err) &&
                        (history->comparison_count > 0 ||
                         error_set(err,
                                   "--history: %s holds no comparisons; give a "
                                   "result of gate or compare",
                                   path)));
    free(file);
    return ok;
}

static int gate(struct options *options, struct error *err)
{
    if (options->plan.workloads.count == 0 && !options_name_program(options) &&
        !options->plan.trace_name) {
        words_add(&options->plan.workloads, "all");
        options->plan.small_sizes = SMALL_SUITE;
    }
    struct gate_request request;
    if (!read_request(&request, options, err))
        return EXIT_USAGE;
    struct workbench bench;
    struct result history = {0};
    int status = EXIT_USAGE;
    bool is_planned = workbench_plan(&bench, options, err);
    request.criteria = criteria_of(&bench);
    if (is_planned &&
        plan_check_size(2 * (double)bench.plan.benchmark_count, err) &&
        load_history(&history, options->history, err) &&
        open_sides(&bench, &request.criteria, err) &&
        workbench_start(&bench, DEFAULT_VERDICT_CONFIDENCE, err)) {
        request.history = &history;
        request.interleaving = bench.interleaving;
        add_cases(&bench);
        if (options->calibrate)
            calibration_run(
                &bench.session, &request,
                LESSER(GREATER(CALIBRATION_PAIRS, options->min_rounds),
                       request.rules.max_pairs));
        else
            verdict_run(&bench.session, &request);
        status = workbench_finish(&bench, err);
    }
    result_release(&history);
    workbench_release(&bench);
    return status;
}

const struct command command_gate = {
    "gate",
    MEASURING_COMMAND | TAKES_WORKLOADS | TAKES_PROGRAM | TAKES_COMMANDS |
        TAKES_RUNS | TAKES_ITERATIONS | TAKES_JUDGING | FOR_GATE,
    " [-- COMMAND [ARG...]]",
    "check that a candidate is no worse than a baseline, and stop as soon as "
    "that is known",
    "gcbench gate --baseline=mimalloc "
    "--candidate=mimalloc:lib=./libmimalloc.so",
    gate};
