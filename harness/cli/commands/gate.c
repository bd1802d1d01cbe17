/* gcbench gate: is the candidate no worse than the baseline? */
#include <math.h>

#include "harness/analysis/criteria.h"
#include "harness/cli/workbench.h"
#include "harness/gate/calibration.h"
#include "harness/gate/verdict.h"
#include "harness/model/result_file.h"
#include "harness/resolve/install.h"

/* The last two keep passes of growth and buffers long enough to time. */
#define SMALL_SUITE "live=2M idle=0 step=16 min-size=4K"
#define DEFAULT_MAX_TIME_NS (10 * MINUTE_NS)
enum { DEFAULT_MAX_PAIRS = 500, CALIBRATION_PAIRS = 20 };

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
        .rules.max_pairs = options->max_rounds == UNKNOWN
                               ? GREATER(DEFAULT_MAX_PAIRS, options->min_rounds)
                               : options->max_rounds,
        .rules.fail_fast = options->fail_fast,
        .max_time_ns = options->max_time_ns == UNKNOWN ? DEFAULT_MAX_TIME_NS
                                                       : options->max_time_ns,
    };
    if (!options->baseline || !(options->candidate || options->calibrate))
        return error_set(
            err,
            "gate needs --baseline=SPEC, and --candidate=SPEC or --calibrate");
    if (request->rules.min_pairs > request->rules.max_pairs)
        return error_set(err, "--min-rounds is above --max-rounds");
    return true;
}

static bool choose_criteria(struct criteria *criteria,
                            const struct workbench *bench, struct error *err)
{
    const struct result *result = &bench->result;
    if (bench->options->metrics.count == 0)
        *criteria = (struct criteria){
            {criterion_judged(result), criterion_named(result, "rss")}, 2};
    return criteria_parse(result, &bench->options->metrics, criteria, err);
}

static bool open_side(struct workbench *bench, const char *spec,
                      const char *label, const struct criteria *criteria,
                      struct error *err)
{
    struct contender *side = contender_open(spec, bench->options->plan.program,
                                            &bench->settings, err);
    if (!side)
        return error_prefix(err, "--%s: ", label);
    *APPEND(bench->contenders.items, bench->contenders.count) = side;
    const struct contender *baseline = bench->contenders.items[0];
    struct allocator *allocator = side->allocator;
    if (text_equal(side->label, allocator->spec.public_text) ||
        (side != baseline && text_equal(side->label, baseline->label))) {
        text_replace(&side->label, label);
        text_replace(&allocator->record.label, label);
    }
    if (*allocator->prefix)
        result_warn_once(&bench->result, "prefixed",
                         "the %s defines %smalloc and no plain malloc: a "
                         "program can link it, but cannot preload it",
                         label, allocator->prefix);
    bool needs_collector = criteria_have(criteria, "pause") ||
                           criteria_have(criteria, "collections");
    if (needs_collector && (!allocator->spec.known->backend->collects ||
                            !bench->plan.benchmarks->live_bytes))
        return error_set(
            err,
            "pauses and collections are judged only for a collector running a "
            "workload, and the %s is not one; use --metric=time,rss",
            label);
    return true;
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
    if (options->plan.workloads.count == 0 && options->operands.count == 0 &&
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
    if (workbench_plan(&bench, options, err) &&
        choose_criteria(&request.criteria, &bench, err) &&
        plan_check_size(2 * (double)bench.plan.benchmark_count, err) &&
        load_history(&history, options->history, err) &&
        open_side(&bench, options->baseline, "baseline", &request.criteria,
                  err) &&
        open_side(&bench,
                  options->calibrate ? options->baseline : options->candidate,
                  "candidate", &request.criteria, err) &&
        workbench_start(&bench, DEFAULT_VERDICT_CONFIDENCE, err)) {
        request.history = &history;
        request.interleaving = bench.interleaving;
        workbench_add_cases(&bench);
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
    MEASURING_COMMAND | TAKES_WORKLOADS | TAKES_PROGRAM | TAKES_RUNS |
        TAKES_ITERATIONS | TAKES_JUDGING | FOR_GATE,
    " [-- COMMAND [ARG...]]",
    "check that a candidate is no worse than a baseline, and stop as soon as "
    "that is known",
    "gcbench gate --baseline=mimalloc "
    "--candidate=mimalloc:lib=./libmimalloc.so",
    gate};
