/* gcbench curve: time against heap size. */
#include "harness/curve/curve.h"
#include "harness/cli/workbench.h"

#define TIME_FOR_A_COLLECTOR_NS (75 * SECOND_NS)
#define TIME_FOR_A_RUNTIME_NS (4 * MINUTE_NS) /* Each fork must warm up. */
enum { DEFAULT_ROUNDS = 10 };

/* The native collectors, and the C library's malloc. */
static void choose_allocators(struct workbench *bench)
{
    for (size_t i = 0; catalog[i]; i++) {
        const struct known_allocator *known = catalog[i];
        if ((!known->backend->collects && !known->is_libc) ||
            known->backend->runtime)
            continue;
        struct error absent;
        struct contender *contender =
            contender_open(known->name, NULL, &bench->settings, &absent);
        if (contender)
            words_add(&bench->options->specs, "%s", known->name);
        contender_free(contender);
    }
}

/* 0 if there is no collector to size. */
static int64_t default_time_ns(const struct workbench *bench)
{
    int64_t total_ns = 0;
    for (size_t i = 0; i < bench->contenders.count; i++) {
        const struct contender *base = bench->contenders.items[i];
        if (survey_can_size(base))
            total_ns += contender_spec(base)->known->backend->runtime
                            ? TIME_FOR_A_RUNTIME_NS
                            : TIME_FOR_A_COLLECTOR_NS;
    }
    return total_ns;
}

static bool prepare(struct workbench *bench, struct error *err)
{
    if (bench->plan.benchmark_count != 1)
        return error_set(
            err, "curve takes one workload and no lists; run it once for each");
    if (bench->options->specs.count == 0)
        choose_allocators(bench);
    if (!workbench_open_allocators(bench, false, err))
        return false;
    return default_time_ns(bench) > 0 ||
           error_set(err, "curve needs a collector that takes heap=, and is "
                          "not given it; see gcbench list");
}

static int curve(struct options *options, struct error *err)
{
    struct workbench bench;
    int status = EXIT_USAGE;
    if (workbench_plan(&bench, options, err) && prepare(&bench, err) &&
        workbench_start(&bench, DEFAULT_VERDICT_CONFIDENCE, err)) {
        struct survey survey = {
            .session = &bench.session,
            .benchmark = bench.plan.benchmarks,
            .bases = &bench.contenders,
            .max_time_ns = options->max_time_ns,
            .rounds =
                options->forks == UNKNOWN ? DEFAULT_ROUNDS : options->forks,
        };
        if (survey.max_time_ns == UNKNOWN)
            survey.max_time_ns = default_time_ns(&bench) *
                                 GREATER(survey.rounds, DEFAULT_ROUNDS) /
                                 DEFAULT_ROUNDS;
        curve_run(&survey);
        status = workbench_finish(&bench, err);
        contenders_release(&survey.opened);
    }
    workbench_release(&bench);
    return status;
}

const struct command command_curve = {
    "curve",
    MEASURING_COMMAND | TAKES_ALLOC | TAKES_WORKLOADS | TAKES_ITERATIONS |
        FOR_CURVE,
    "",
    "find each collector's least heap, and its time from a tight heap to a "
    "roomy one",
    "gcbench curve --alloc=bdwgc,copying,mimalloc",
    curve};
